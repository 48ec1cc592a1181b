#include "frontends/opencl/host/call.h"

#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/kernel.h"
#include "models/plan/build.h"
#include "models/plan/placement.h"
#include "models/runtime/runtime.h"

#include <string.h>

static ts_buffer *bound_buffer(ts_plan *plan, const char *name, const Pointee *pointee) {
    ts_buffer *buffer = buffer_new(name, NUMBER_BYTE, pointee->bytes, NULL);
    g_ptr_array_add(plan->buffers, buffer);
    runtime_bind(buffer, pointee->buffer);
    buffer->data += pointee->offset;
    buffer->at.address += pointee->offset;
    buffer->is_read_only = true;
    return buffer;
}

// Two parameters that are given the same buffer are equal pointers.
static Object *object_for(Invocation *invocation, const KernelParameter *parameter,
                          const Pointee *pointee) {
    Dispatch *dispatch = &invocation->dispatch;
    AddressSpace space = pointee->is_constant ? SPACE_CONSTANT : parameter->space;
    Object *end = dispatch->objects + dispatch->object_count;
    for (Object *object = dispatch->objects; pointee->buffer && object < end; object++)
        if (object->buffer && object->buffer->data == pointee->buffer->data + pointee->offset &&
            object->bytes == pointee->bytes && object->space == space)
            return object;
    *end = (Object){parameter->name, space, pointee->bytes, .cluster = -1};
    if (pointee->buffer)
        end->buffer = bound_buffer(invocation->plan, parameter->name, pointee);
    dispatch->object_count++;
    return end;
}

static void bind_arguments(Invocation *invocation, const KernelCall *call) {
    const Summary *summary = invocation->summary;
    uint64_t *slots = ts_host_memory(invocation->plan, summary->slot_count, sizeof *slots);
    invocation->dispatch.arguments = slots;
    for (int64_t i = 0; i < summary->slot_count; i++)
        slots[i] = call->slots[i];
    for (guint i = 0; i < summary->parameters->len; i++) {
        const KernelParameter *parameter = summary_parameter(summary, i);
        if (!parameter->is_pointer || !call->pointees[i].bytes)
            continue;
        Object *object = object_for(invocation, parameter, &call->pointees[i]);
        slots[parameter->slot] = (uint64_t)(object - invocation->dispatch.objects) << OFFSET_BITS;
        if (object->buffer && parameter->is_written)
            object->buffer->is_read_only = false;
    }
}

static void plan_tasks(ts_plan *plan) {
    const KernelCall *call = plan->state;
    Invocation *invocation = plan->state = invocation_new(plan, call->program);
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->mode = call->mode;
    dispatch->dimensions = call->dimensions;
    memcpy(dispatch->global, call->global, sizeof call->global);
    memcpy(dispatch->local, call->local, sizeof call->local);
    memcpy(dispatch->offset, call->offset, sizeof call->offset);
    dispatch->invalidates = call->invalidates;
    dispatch->flushes = call->flushes;
    dispatch->group_cycle_limit = call->group_cycle_limit;
    if (call->cache_bytes != CACHE_BYTES_AUTO) {
        dispatch->cache_gives_way = false;
        dispatch->shared_cache_bytes = call->cache_bytes;
    }
    if (invocation->summary->has_variables)
        plan_note(plan, plan->mark,
                  "the static variables of its linked files start anew at each launch. Keep what "
                  "must last in a buffer");
    bind_arguments(invocation, call);
    dispatch_plan(plan, dispatch);
}

ts_plan *kernel_call_plan(const KernelCall *call, Machine *machine, GError **error) {
    static const ts_kernel called = {"OpenCL", .blocked = plan_tasks, .driver = &opencl_keys};
    Mark mark = {.source = call->program->summary.entry};
    g_autoptr(ts_plan) plan = plan_new(&called, mark, machine, NULL, NULL, 0, error);
    plan->state = (void *)call;
    plan->first_cluster = call->first_cluster;
    plan->reserved_bytes = call->reserved_bytes;
    setting_choose(settings_find(plan->mapping, "clusters"), call->clusters);
    return plan_build(plan, error) && plan_place(plan, error) ? g_steal_pointer(&plan) : NULL;
}

const char *kernel_call_printed(const ts_plan *plan) {
    return ((const Invocation *)plan->state)->dispatch.printed;
}
