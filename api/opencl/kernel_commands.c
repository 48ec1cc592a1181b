// The calls that enqueue a kernel.
#include "api/opencl/api_call.h"
#include "api/opencl/device.h"
#include "api/opencl/kernel.h"
#include "api/opencl/launching.h"
#include "frontends/opencl/host/limits.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

typedef struct {
    cl_uint dimensions;
    const size_t *offset, *global, *local; // the first and the last may be NULL
} NdRange;

static cl_int check_kernel(const Enqueueing *how, cl_kernel kernel) {
    cl_int code = commands_check(how);
    if (code)
        return code;
    if (!handle_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->program->context != how->queue->context)
        return CL_INVALID_CONTEXT;
    if (!devices_include(kernel->program->devices, how->queue->device))
        return CL_INVALID_PROGRAM_EXECUTABLE;
    const Summary *summary = &kernel->code->summary;
    for (guint i = 0; i < summary->parameters->len; i++) {
        const KernelArgument *argument = &kernel->arguments[i];
        bool is_released =
            argument->buffer && (!handle_is(argument->buffer, KIND_BUFFER) ||
                                 argument->buffer->handle.serial != argument->serial);
        if (!argument->is_set || is_released)
            return callbacks_explain(how->queue->context, CL_INVALID_KERNEL_ARGS,
                                     "%s: argument %u, '%s', %s", summary->entry, i,
                                     summary_parameter(summary, i)->name,
                                     is_released ? "has been released" : "has not been set");
    }
    return CL_SUCCESS;
}

static cl_int read_global(KernelCall *call, const NdRange *range, cl_kernel kernel) {
    if (range->dimensions < 1 || range->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    if (!range->global)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    call->dimensions = (int)range->dimensions;
    int64_t items = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        size_t size = axis < range->dimensions ? range->global[axis] : 1;
        size_t offset = axis < range->dimensions && range->offset ? range->offset[axis] : 0;
        if (!size)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (size > (size_t)MOST_ITEMS ||
            (items = multiply_capped(items, (int64_t)size)) > MOST_ITEMS)
            return callbacks_explain(kernel->program->context, CL_INVALID_GLOBAL_WORK_SIZE,
                                     "%s: the range is past the limit of %" PRId64 " work-items",
                                     kernel->code->summary.entry, MOST_ITEMS);
        if (offset > SIZE_MAX - size)
            return CL_INVALID_GLOBAL_OFFSET;
        call->global[axis] = (int64_t)size;
        call->offset[axis] = (int64_t)offset;
    }
    return CL_SUCCESS;
}

static cl_int refuse_group(cl_kernel kernel, cl_device_id device, int64_t items) {
    const Summary *summary = &kernel->code->summary;
    const char *advice = "";
    if (summary_is_native(summary))
        advice = ", as the kernel starts threads of its own";
    else if (items <= device_group_items(device))
        advice = ", for which the scratchpad has private memory";
    else if (!device->is_linearized)
        advice = ", one on each PE (POCL_MPPA_EXTRA_EXEC_MODE=LW allows more)";
    return callbacks_explain(kernel->program->context, CL_INVALID_WORK_GROUP_SIZE,
                             "%s: a work-group of %" PRId64 " items is past the limit of %" PRId64
                             "%s",
                             summary->entry, items, kernel_group_items(kernel, device), advice);
}

static cl_int read_local(KernelCall *call, const NdRange *range, cl_kernel kernel,
                         cl_device_id device) {
    const Summary *summary = &kernel->code->summary;
    int64_t most = kernel_group_items(kernel, device), items = 1;
    if (!range->local) {
        limits_choose_local(call->global, MIN(most, driver.machine->pes_per_cluster), call->local);
        return summary->required_axes ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
    }
    for (cl_uint axis = 0; axis < 3; axis++) {
        size_t size = axis < range->dimensions ? range->local[axis] : 1;
        if (!size || (size_t)call->global[axis] % size ||
            (summary->required_axes && (int64_t)size != summary->required[axis]))
            return CL_INVALID_WORK_GROUP_SIZE;
        call->local[axis] = (int64_t)size;
        items *= call->local[axis];
    }
    return items <= most ? CL_SUCCESS : refuse_group(kernel, device, items);
}

static cl_int check_local_memory(cl_kernel kernel, cl_device_id device) {
    if (kernel_local_bytes(kernel) <= (uint64_t)device_local_bytes(device))
        return CL_SUCCESS;
    return callbacks_explain(kernel->program->context, CL_OUT_OF_RESOURCES,
                             "%s: too much local memory: a work-group needs %" PRIu64
                             " bytes, but the device has %" PRId64,
                             kernel->code->summary.entry, kernel_local_bytes(kernel),
                             device_local_bytes(device));
}

static cl_int enqueue(const Enqueueing *how, cl_kernel kernel, NdRange range) {
    KernelCall call = {0};
    cl_int code = check_kernel(how, kernel);
    if (code)
        return code;
    cl_device_id device = how->queue->device;
    if ((code = read_global(&call, &range, kernel)) ||
        (code = read_local(&call, &range, kernel, device)) ||
        (code = check_local_memory(kernel, device)))
        return code;
    call.mode = summary_is_native(&kernel->code->summary) ? MODE_NATIVE
                : device->is_linearized                   ? MODE_LINEARIZED
                                                          : MODE_SPMD;
    return commands_enqueue(how, launching_new(kernel, device, call));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_NDRANGE_KERNEL};
    return enqueue(&how, kernel, (NdRange){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event) {
    API_CALL;
    const size_t one = 1;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_TASK};
    return enqueue(&how, kernel, (NdRange){1, NULL, &one, &one});
}
