#include "api/opencl/program.h"

#include "api/opencl/api_call.h"

static void clear_program(void *object) {
    cl_program program = object;
    g_clear_pointer(&program->kernels, g_ptr_array_unref);
    g_clear_pointer(&program->bitcode, bitcode_free);
    g_free(program->source);
    g_free(program->options);
    g_free(program->log);
    g_ptr_array_unref(program->devices);
    handle_let_go(program->context);
}

cl_program program_new(cl_context context, const cl_device_id *devices, cl_uint count) {
    cl_program program = handle_new(KIND_PROGRAM, sizeof *program, clear_program);
    program->context = handle_hold(context);
    program->devices = count ? devices_new(devices, count) : g_ptr_array_ref(context->devices);
    program->status = CL_BUILD_NONE;
    return program;
}

cl_int program_check_devices(const GPtrArray *known, const cl_device_id *devices, cl_uint count) {
    if (!devices != !count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (!devices_include(known, devices[i]))
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status) {
    API_CALL;
    if (!handle_is(context, KIND_CONTEXT))
        return refused(status, CL_INVALID_CONTEXT);
    if (!count || !strings)
        return refused(status, CL_INVALID_VALUE);
    g_autoptr(GString) source = g_string_new(NULL);
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return refused(status, CL_INVALID_VALUE);
        // Many programs count the zero at a string's end.
        size_t most = lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX;
        g_string_append_len(source, strings[i], (gssize)strnlen(strings[i], most));
    }
    cl_program program = program_new(context, NULL, 0);
    program->source = g_string_free(g_steal_pointer(&source), false);
    return created(status, program);
}

static cl_int check_required_devices(cl_context context, const cl_device_id *devices,
                                     cl_uint count) {
    if (!handle_is(context, KIND_CONTEXT))
        return CL_INVALID_CONTEXT;
    return count ? program_check_devices(context->devices, devices, count) : CL_INVALID_VALUE;
}

// Every device runs the same code, so the program keeps the first of the binaries.
static cl_int load_binary(cl_program program, const unsigned char *binary, size_t bytes) {
    if (!binary || !bytes)
        return CL_INVALID_VALUE;
    g_autoptr(GError) error = NULL;
    BinaryKind kind;
    g_autoptr(Bitcode) bitcode = binary_unpack(binary, bytes, &kind, &error);
    if (!bitcode)
        return callbacks_explain(program->context, CL_INVALID_BINARY, "%s", error->message);
    if (!program->bitcode) {
        program->bitcode = g_steal_pointer(&bitcode);
        program->kind = kind;
    }
    return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status) {
    API_CALL;
    cl_int code = check_required_devices(context, devices, count);
    if (code || !lengths || !binaries)
        return refused(status, code ? code : CL_INVALID_VALUE);
    cl_program program = program_new(context, devices, count);
    for (cl_uint i = 0; i < count; i++) {
        cl_int own = load_binary(program, binaries[i], lengths[i]);
        if (statuses)
            statuses[i] = own;
        code = code ? code : own;
    }
    if (!code)
        return created(status, program);
    handle_release(program, KIND_PROGRAM, 0);
    return refused(status, code);
}

// The device has none.
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                             const cl_device_id *devices, const char *names,
                                             cl_int *status) {
    API_CALL;
    (void)names;
    cl_int code = check_required_devices(context, devices, count);
    return refused(status, code ? code : CL_INVALID_VALUE);
}

cl_int clRetainProgram(cl_program program) {
    QUIET_API_CALL;
    return handle_retain(program, KIND_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program) {
    QUIET_API_CALL;
    return handle_release(program, KIND_PROGRAM, CL_INVALID_PROGRAM);
}

static GBytes *binary_of(cl_program program) {
    return program->bitcode ? binary_pack(program->bitcode, program->kind) : g_bytes_new(NULL, 0);
}

static cl_int answer_binary_sizes(Query query, cl_program program) {
    g_autoptr(GBytes) binary = binary_of(program);
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(size_t));
    size_t bytes = g_bytes_get_size(binary);
    while (sizes->len < program->devices->len)
        g_array_append_val(sizes, bytes);
    return answer_array(query, sizes);
}

// The value is a list of the program's own places for them.
static cl_int answer_binaries(Query query, cl_program program) {
    size_t list_bytes = program->devices->len * sizeof(unsigned char *);
    if (query.value && query.room < list_bytes)
        return CL_INVALID_VALUE;
    g_autoptr(GBytes) binary = binary_of(program);
    unsigned char **places = query.value;
    for (guint i = 0; places && program->bitcode && i < program->devices->len; i++)
        if (places[i])
            memcpy(places[i], g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
    if (query.bytes)
        *query.bytes = list_bytes;
    return CL_SUCCESS;
}

static cl_int answer_kernel_names(Query query, const GPtrArray *kernels) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < kernels->len; i++)
        g_string_append_printf(names, "%s%s", i ? ";" : "",
                               ((const OpenclProgram *)kernels->pdata[i])->summary.entry);
    return answer_text(query, names->str);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *bytes) {
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    if (!handle_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    const GPtrArray *kernels = program->kernels;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, program->handle.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER(query, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(query, cl_uint, program->devices->len);
    case CL_PROGRAM_DEVICES:
        return answer_pointers(query, program->devices);
    case CL_PROGRAM_SOURCE:
        return answer_text(query, program->source);
    case CL_PROGRAM_BINARY_SIZES:
        return answer_binary_sizes(query, program);
    case CL_PROGRAM_BINARIES:
        return answer_binaries(query, program);
    case CL_PROGRAM_NUM_KERNELS:
        return kernels ? ANSWER(query, size_t, kernels->len) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return kernels ? answer_kernel_names(query, kernels) : CL_INVALID_PROGRAM_EXECUTABLE;
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *bytes) {
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    if (!handle_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!devices_include(program->devices, device))
        return CL_INVALID_DEVICE;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(query, cl_build_status, program->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_text(query, program->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_text(query, program->log);
    case CL_PROGRAM_BINARY_TYPE:
        return ANSWER(query, cl_program_binary_type,
                      program->bitcode ? program->kind : CL_PROGRAM_BINARY_TYPE_NONE);
    default:
        return CL_INVALID_VALUE;
    }
}
