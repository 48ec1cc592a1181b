#include "api/opencl/kernel.h"

#include "api/opencl/api_call.h"
#include "api/opencl/device.h"

#include <inttypes.h>

static void clear_kernel(void *object) {
    cl_kernel kernel = object;
    g_free(kernel->slots);
    g_free(kernel->arguments);
    kernel->program->kernel_objects--;
    handle_let_go(kernel->program);
}

static cl_kernel kernel_of(cl_program program, const OpenclProgram *code) {
    cl_kernel kernel = handle_new(KIND_KERNEL, sizeof *kernel, clear_kernel);
    kernel->program = handle_hold(program);
    kernel->code = code;
    kernel->slots = g_new0(uint64_t, (size_t)code->summary.slot_count);
    kernel->arguments = g_new0(KernelArgument, code->summary.parameters->len);
    kernel->invalidates = kernel->flushes = true;
    program->kernel_objects++;
    return kernel;
}

static cl_int check_built(cl_program program) {
    if (!handle_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    return program->kernels ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    API_CALL;
    cl_int code = check_built(program);
    if (code || !name)
        return refused(status, code ? code : CL_INVALID_VALUE);
    for (guint i = 0; i < program->kernels->len; i++) {
        const OpenclProgram *candidate = program->kernels->pdata[i];
        if (g_str_equal(candidate->summary.entry, name))
            return created(status, kernel_of(program, candidate));
    }
    return refused(status, CL_INVALID_KERNEL_NAME);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count) {
    API_CALL;
    cl_int code = check_built(program);
    if (code)
        return code;
    if (kernels && room < program->kernels->len)
        return CL_INVALID_VALUE;
    for (guint i = 0; kernels && i < program->kernels->len; i++)
        kernels[i] = kernel_of(program, program->kernels->pdata[i]);
    if (count)
        *count = program->kernels->len;
    return CL_SUCCESS;
}

cl_int clRetainKernel(cl_kernel kernel) {
    QUIET_API_CALL;
    return handle_retain(kernel, KIND_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    QUIET_API_CALL;
    return handle_release(kernel, KIND_KERNEL, CL_INVALID_KERNEL);
}

// ---- Arguments ----

static cl_int set_value(cl_kernel kernel, const KernelParameter *parameter, size_t bytes,
                        const void *value) {
    if (bytes != (size_t)parameter->layout->bytes)
        return CL_INVALID_ARG_SIZE;
    if (!value)
        return CL_INVALID_ARG_VALUE;
    memcpy(&kernel->slots[parameter->slot], value, bytes);
    return CL_SUCCESS;
}

static cl_int set_local(KernelArgument *argument, size_t bytes, const void *value) {
    if (value)
        return CL_INVALID_ARG_VALUE;
    if (!bytes)
        return CL_INVALID_ARG_SIZE;
    argument->local_bytes = bytes;
    return CL_SUCCESS;
}

static cl_int set_buffer(cl_kernel kernel, KernelArgument *argument, size_t bytes,
                         const void *value) {
    if (bytes != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    cl_mem buffer = value ? *(const cl_mem *)value : NULL;
    if (buffer && (!handle_is(buffer, KIND_BUFFER) || buffer->context != kernel->program->context))
        return CL_INVALID_MEM_OBJECT;
    argument->buffer = buffer;
    argument->serial = buffer ? buffer->handle.serial : 0;
    return CL_SUCCESS;
}

static cl_int check_index(cl_kernel kernel, cl_uint index) {
    if (!handle_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    return index < kernel->code->summary.parameters->len ? CL_SUCCESS : CL_INVALID_ARG_INDEX;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    QUIET_API_CALL;
    cl_int code = check_index(kernel, index);
    if (code)
        return code;
    const KernelParameter *parameter = summary_parameter(&kernel->code->summary, index);
    KernelArgument *argument = &kernel->arguments[index];
    if (!parameter->is_pointer)
        code = set_value(kernel, parameter, bytes, value);
    else if (parameter->space == SPACE_LOCAL)
        code = set_local(argument, bytes, value);
    else
        code = set_buffer(kernel, argument, bytes, value);
    argument->is_set |= code == CL_SUCCESS;
    return code;
}

cl_int clSetKernelCacheMaintenanceTILESIM(cl_kernel kernel, cl_bool invalidates, cl_bool flushes) {
    API_CALL;
    if (!handle_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    kernel->invalidates = invalidates;
    kernel->flushes = flushes;
    return CL_SUCCESS;
}

// ---- Questions ----

static void add_attribute(GString *text, const char *name, const int64_t *sizes) {
    if (sizes[0])
        g_string_append_printf(text, "%s%s(%" PRId64 ",%" PRId64 ",%" PRId64 ")",
                               text->len ? " " : "", name, sizes[0], sizes[1], sizes[2]);
}

static cl_int answer_attributes(Query query, const Summary *summary) {
    g_autoptr(GString) text = g_string_new(NULL);
    add_attribute(text, "reqd_work_group_size", summary->required);
    add_attribute(text, "work_group_size_hint", summary->hinted);
    return answer_text(query, text->str);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                       size_t *bytes) {
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    if (!handle_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_text(query, kernel->code->summary.entry);
    case CL_KERNEL_NUM_ARGS:
        return ANSWER(query, cl_uint, kernel->code->summary.parameters->len);
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, kernel->handle.references);
    case CL_KERNEL_CONTEXT:
        return ANSWER(query, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return ANSWER(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return answer_attributes(query, &kernel->code->summary);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_type_qualifier qualifiers_of(const KernelParameter *parameter) {
    const char *words = parameter->qualifiers;
    return (strstr(words, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0U) |
           (strstr(words, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0U) |
           (strstr(words, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0U);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *bytes) {
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [SPACE_PRIVATE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [SPACE_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [SPACE_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [SPACE_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
    };
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    cl_int code = check_index(kernel, index);
    if (code)
        return code;
    if (!kernel->program->tells_of_arguments)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const KernelParameter *parameter = summary_parameter(&kernel->code->summary, index);
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_address_qualifier, spaces[parameter->space]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_text(query, parameter->layout->name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_type_qualifier, qualifiers_of(parameter));
    case CL_KERNEL_ARG_NAME:
        return answer_text(query, parameter->name);
    default:
        return CL_INVALID_VALUE;
    }
}

static uint64_t own_bytes(const Summary *summary, AddressSpace space) {
    uint64_t bytes = 0;
    for (guint i = 0; i < summary->objects->len; i++) {
        const ProgramObject *object = &g_array_index(summary->objects, ProgramObject, i);
        bytes += object->space == space ? (uint64_t)object->bytes : 0;
    }
    return bytes;
}

uint64_t kernel_local_bytes(cl_kernel kernel) {
    uint64_t bytes = own_bytes(&kernel->code->summary, SPACE_LOCAL);
    for (guint i = 0; i < kernel->code->summary.parameters->len; i++)
        if (!g_uint64_checked_add(&bytes, bytes, kernel->arguments[i].local_bytes))
            return UINT64_MAX;
    return bytes;
}

// Local memory that does not fit is left to be refused by its own name.
int64_t kernel_group_items(cl_kernel kernel, cl_device_id device) {
    const Summary *summary = &kernel->code->summary;
    if (summary_is_native(summary))
        return 1;
    int64_t items = device_group_items(device);
    uint64_t private_bytes = own_bytes(summary, SPACE_PRIVATE);
    bool share_private_memory = device->is_linearized && !summary->frame_bytes;
    if (!private_bytes || share_private_memory ||
        kernel_local_bytes(kernel) > (uint64_t)device_local_bytes(device))
        return items;
    int64_t padding = OBJECT_ALIGNMENT_BYTES * (int64_t)summary->objects->len;
    int64_t room = device_group_bytes(device) - (int64_t)kernel_local_bytes(kernel) - padding -
                   OBJECT_ALIGNMENT_BYTES * (int64_t)summary->parameters->len;
    return CLAMP(room / ((int64_t)private_bytes + padding), 1, items);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *bytes) {
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    if (!handle_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    const GPtrArray *devices = kernel->program->devices;
    if (!device && devices->len == 1)
        device = devices->pdata[0];
    if (!device || !devices_include(devices, device))
        return CL_INVALID_DEVICE;
    const Summary *summary = &kernel->code->summary;
    size_t required[] = {(size_t)summary->required[0], (size_t)summary->required[1],
                         (size_t)summary->required[2]};
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, kernel_group_items(kernel, device));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t,
                      device->is_linearized ? 1 : kernel_group_items(kernel, device));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(query, required, sizeof required);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, kernel_local_bytes(kernel));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(query, cl_ulong, own_bytes(summary, SPACE_PRIVATE));
    default:
        return CL_INVALID_VALUE;
    }
}
