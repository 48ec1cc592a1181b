// clBuildProgram, clCompileProgram and clLinkProgram. The compiler runs without the lock.
#include "api/opencl/api_call.h"
#include "api/opencl/commands.h"
#include "api/opencl/program.h"
#include "frontends/opencl/host/source_text.h"

typedef void(CL_CALLBACK *BuildCallback)(cl_program program, void *data);

// What one of those calls does, and its codes for a failure.
typedef struct {
    const char *source; // to compile, or NULL
    GPtrArray *headers; // for that: a name, its text, and so on. May be NULL.
    Bitcode *bitcode;   // what there is so far, or NULL
    BinaryKind kind;    // that it is to become
    const char *options;
    OptionReader *read_option;
    cl_int bad_options, failure;

    GPtrArray *kernels;
    GError *error;
} Job;

// Arithmetic that is relaxed only now stays exact, which the standard allows.
static bool read_link_option(Sources *sources, const char *option, GError **error) {
    (void)sources;
    return option_matches(option, "-create-library|-enable-link-options|-cl-(denorms-are-zero|"
                                  "no-signed-zeroe?s|unsafe-math-optimizations|finite-math-only|"
                                  "fast-relaxed-math|kernel-arg-info)") ||
           error_set(error, STATUS_BAD_INPUT, "'%s' is not a link option of OpenCL 1.2", option);
}

static cl_int do_job(Job *job) {
    g_auto(Sources) sources = sources_of(NULL);
    if (!sources_read_options(&sources, job->options, NULL, job->read_option, NULL, &job->error))
        return job->bad_options;
    if (job->source &&
        !(job->bitcode = source_text_compile(job->source, job->headers, &sources, &job->error)))
        return job->failure;
    if (job->kind != BINARY_EXECUTABLE)
        return CL_SUCCESS;
    job->kernels = opencl_programs_load(job->bitcode, driver.machine->pe.fma, &job->error);
    return job->kernels ? CL_SUCCESS : job->failure;
}

static void keep_results(cl_program program, const Job *job) {
    g_free(program->log);
    program->log = job->error ? g_strconcat(job->error->message, "\n", NULL)
                              : g_strdup(job->bitcode->warnings);
    program->status = job->error ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    program->kernels = job->kernels;
    if (job->source)
        program->tells_of_arguments = job->options && strstr(job->options, "-cl-kernel-arg-info");
    // A binary that could not be built is still the program's binary.
    if (job->error && !job->source)
        return;
    g_clear_pointer(&program->bitcode, bitcode_free);
    program->kind = job->kind;
}

// The job takes its bitcode.
static cl_int build(cl_program program, Job job, BuildCallback callback, void *data) {
    handle_hold(program);
    g_clear_pointer(&program->kernels, g_ptr_array_unref);
    g_free(program->options);
    program->options = g_strdup(job.options);
    program->status = CL_BUILD_IN_PROGRESS;
    commands_count_builds(1);
    driver_unlock();
    cl_int code = do_job(&job);
    driver_lock();
    commands_count_builds(-1);

    keep_results(program, &job);
    if (!code)
        program->bitcode = g_steal_pointer(&job.bitcode);
    // Programs show the log of their own mistakes, if at all.
    if (job.error && job.error->code == STATUS_HOST_FAULT)
        callbacks_explain(program->context, code, "%s", job.error->message);
    g_clear_pointer(&job.bitcode, bitcode_free);
    g_clear_error(&job.error);
    if (callback) {
        driver_unlock();
        callback(program, data);
        driver_lock();
    }
    handle_let_go(program);
    return code;
}

static cl_int check_buildable(cl_program program, cl_uint count, const cl_device_id *devices,
                              BuildCallback callback, const void *data) {
    if (!handle_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    cl_int code = program_check_devices(program->devices, devices, count);
    if (code || (data && !callback))
        return code ? code : CL_INVALID_VALUE;
    bool is_busy = program->kernel_objects || program->status == CL_BUILD_IN_PROGRESS;
    return is_busy ? CL_INVALID_OPERATION : CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, BuildCallback callback, void *data) {
    API_CALL;
    cl_int code = check_buildable(program, count, devices, callback, data);
    if (code)
        return code;
    if (!program->source && !program->bitcode)
        return CL_INVALID_OPERATION;
    Job job = {program->source,
               .kind = BINARY_EXECUTABLE,
               .options = options,
               .read_option = sources_read_standard_option,
               .bad_options = CL_INVALID_BUILD_OPTIONS,
               .failure = CL_BUILD_PROGRAM_FAILURE};
    if (!program->source)
        bitcode_add(job.bitcode = bitcode_new(), program->bitcode);
    return build(program, job, callback, data);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, BuildCallback callback, void *data) {
    API_CALL;
    cl_int code = check_buildable(program, count, devices, callback, data);
    if (code)
        return code;
    if (!headers != !header_count || !header_names != !header_count)
        return CL_INVALID_VALUE;
    if (!program->source)
        return CL_INVALID_OPERATION;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (cl_uint i = 0; i < header_count; i++) {
        if (!handle_is(headers[i], KIND_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (!header_names[i] || !headers[i]->source)
            return CL_INVALID_VALUE;
        g_ptr_array_add(texts, g_strdup(header_names[i]));
        g_ptr_array_add(texts, g_strdup(headers[i]->source));
    }
    Job job = {program->source,
               texts,
               .kind = BINARY_OBJECT,
               .options = options,
               .read_option = sources_read_standard_option,
               .bad_options = CL_INVALID_COMPILER_OPTIONS,
               .failure = CL_COMPILE_PROGRAM_FAILURE};
    return build(program, job, callback, data);
}

static cl_int check_inputs(const cl_program *inputs, cl_uint count) {
    if (!inputs || !count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!handle_is(inputs[i], KIND_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (!inputs[i]->bitcode || inputs[i]->kind == BINARY_EXECUTABLE ||
            inputs[i]->status == CL_BUILD_IN_PROGRESS)
            return CL_INVALID_OPERATION;
    }
    return CL_SUCCESS;
}

// A link that fails still gives a program, for its log.
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         BuildCallback callback, void *data, cl_int *status) {
    API_CALL;
    if (!handle_is(context, KIND_CONTEXT))
        return refused(status, CL_INVALID_CONTEXT);
    cl_int code = program_check_devices(context->devices, devices, count);
    if (code || (code = check_inputs(inputs, input_count)) || (data && !callback))
        return refused(status, code ? code : CL_INVALID_VALUE);
    bool is_library = options && strstr(options, "-create-library");
    if (options && !is_library && strstr(options, "-enable-link-options"))
        return refused(status, CL_INVALID_LINKER_OPTIONS);

    Job job = {.bitcode = bitcode_new(),
               .kind = is_library ? BINARY_LIBRARY : BINARY_EXECUTABLE,
               .options = options,
               .read_option = read_link_option,
               .bad_options = CL_INVALID_LINKER_OPTIONS,
               .failure = CL_LINK_PROGRAM_FAILURE};
    cl_program program = program_new(context, devices, count);
    for (cl_uint i = 0; i < input_count; i++) {
        bitcode_add(job.bitcode, inputs[i]->bitcode);
        program->tells_of_arguments |= inputs[i]->tells_of_arguments;
    }
    code = build(program, job, callback, data);
    if (code == CL_INVALID_LINKER_OPTIONS) {
        handle_release(program, KIND_PROGRAM, 0);
        return refused(status, code);
    }
    if (status)
        *status = code;
    return program;
}
