#include "models/pe/guard.h"

#include <inttypes.h>

static const char *verb(bool writes) {
    return writes ? "writes" : "reads";
}

void guard_rights(ts_task *task, const ts_buffer *buffer, bool writes) {
    Task *core = &task->core;
    if (!buffer)
        task_fault(core, "it %s a buffer that is NULL", verb(writes));
    if (writes && buffer->is_read_only)
        task_fault(core, "it writes '%s', which is read-only", buffer->name);
    if (buffer->at.memory == MEMORY_SCRATCHPAD || buffer->owner == core)
        return;
    if (buffer->owner)
        task_fault(core, "it %s '%s', which is private to %s", verb(writes), buffer->name,
                   buffer->owner->name);
    if (buffer->at.memory == MEMORY_DDR)
        return;
    if (buffer->at.is_fused_away)
        task_fault(
            core,
            "it %s '%s' itself, but a fused stage has only its strip's patches (use fuse: none)",
            verb(writes), buffer->name);
    if (task->def.role == TS_COMPUTE)
        task_fault(core, "it %s '%s', but on this machine only memory and I/O tiles reach tensors",
                   verb(writes), buffer->name);
    if (!writes && buffer->is_output)
        task_fault(core, "it reads the output '%s'; on this machine, keep a local copy instead",
                   buffer->name);
}

Region guard_view(ts_task *task, const ts_view *view, bool writes) {
    guard_rights(task, view->buffer, writes);
    const char *name = view->buffer->name;
    if (view->rank > REGION_AXES)
        task_fault(&task->core, "a view of '%s' has more than %d axes", name, REGION_AXES);
    // In floating point, so that absurd strides cannot wrap round into the buffer.
    double low = (double)view->offset, high = low;
    for (int axis = 0; axis < REGION_AXES; axis++) {
        if (view->count[axis] < 0)
            task_fault(&task->core, "a view of '%s' has a count of %" PRId64, name,
                       view->count[axis]);
        double reach = (double)(view->count[axis] - 1) * (double)view->stride[axis];
        if (reach < 0)
            low += reach;
        else
            high += reach;
    }
    int64_t words = buffer_elements(view->buffer), count = view_words(view);
    if (count && (low < 0 || high >= (double)words))
        task_fault(&task->core, "out of bounds: it %s word %.0f of '%s', which has %" PRId64,
                   verb(writes), low < 0 ? low : high, name, words);
    if (count > CYCLE_LIMIT)
        task_fault(&task->core, "a view of '%s' has more than 2^50 words", name);
    if (count && number_is_in_blocks(view->buffer->type) && !view_has_whole_blocks(view))
        task_fault(&task->core, "it %s '%s', of type %s, other than in whole blocks of %d",
                   verb(writes), name, number_type_name(view->buffer->type), BLOCK_NUMBERS);
    return region_of_view(view);
}

void guard_hazards(ts_task *task, const Region *region, bool writes) {
    if (!buffer_is_shared(region->buffer))
        return;
    task_take_turn(&task->core);
    const GPtrArray *claims = region->buffer->claims;
    for (guint i = 0; claims && i < claims->len; i++) {
        const Copy *copy = claims->pdata[i];
        bool is_target = copy->job.to.run_bytes && regions_overlap(region, &copy->job.to);
        if (!is_target && !(writes && regions_overlap(region, &copy->job.from)))
            continue;
        int64_t low, high;
        region_bounds(region, &low, &high);
        task_fault(&task->core,
                   "DMA hazard: it %s bytes %" PRId64 " to %" PRId64 " of '%s', the %s of a copy "
                   "that %s started at cycle %" PRId64 " and has not waited for",
                   verb(writes), low, high - 1, region->buffer->name,
                   is_target ? "target" : "source", copy->issuer->name,
                   engine_true_cycle(task->core.engine, copy->issued));
    }
}

// An order keeps a buffer's jobs apart by itself.
static bool takes_claims(const ts_buffer *buffer) {
    return buffer_is_shared(buffer) && !buffer->order;
}

void guard_claim(Copy *copy) {
    ts_buffer *buffers[] = {copy->job.to.buffer, copy->job.from.buffer};
    for (int i = 0; i < 2; i++) {
        if (!takes_claims(buffers[i]))
            continue;
        if (!buffers[i]->claims)
            buffers[i]->claims = g_ptr_array_new();
        g_ptr_array_add(buffers[i]->claims, copy);
    }
}

void guard_release(Copy *copy) {
    ts_buffer *buffers[] = {copy->job.to.buffer, copy->job.from.buffer};
    for (int i = 0; i < 2; i++)
        if (takes_claims(buffers[i]))
            g_ptr_array_remove(buffers[i]->claims, copy);
}

void guard_release_target(Copy *copy) {
    g_ptr_array_remove(copy->job.to.buffer->claims, copy);
    copy->job.to.run_bytes = 0;
}
