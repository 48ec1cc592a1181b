// A context on the driver under test, with the kernels of kernels.cl.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#include "api/include/tilesim_opencl.h"
#include "tests/support/support.h"

#define assert_code(call, code) ck_assert_int_eq(call, code)
#define assert_ok(call) assert_code(call, CL_SUCCESS)

// Each test has a process, and so a chip, of its own.
static struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    char *message; // the last that the context was told
} host;

static inline void keep_message(const char *message, const void *details, size_t bytes,
                                void *data) {
    (void)details, (void)bytes, (void)data;
    g_free(host.message);
    host.message = g_strdup(message);
}

static inline cl_command_queue queue_on(cl_device_id device, cl_command_queue_properties more) {
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(host.context, device, CL_QUEUE_PROFILING_ENABLE | more, &status);
    assert_ok(status);
    return queue;
}

// The machine is a YAML map, or NULL for coolidge. The driver's messages go to a file.
static inline void open_host(const char *machine) {
    g_autofree char *build = g_path_get_dirname(g_getenv("TILESIM"));
    g_autofree char *vendors = g_build_filename(build, "opencl", NULL);
    g_setenv("OCL_ICD_VENDORS", vendors, true);
    g_setenv("TILESIM_MACHINE", machine ? scratch_file("machine.yaml", machine) : "", true);
    stderr = fopen(scratch_path("messages.txt"), "w");
    assert_ok(clGetPlatformIDs(1, &host.platform, NULL));
    assert_ok(clGetDeviceIDs(host.platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, keep_message, NULL, NULL);
    host.queue = queue_on(host.device, 0);
}

static inline cl_program program_of(const char *source) {
    return clCreateProgramWithSource(host.context, 1, &source, NULL, NULL);
}

static inline cl_kernel kernel_named(const char *name) {
    if (!host.program) {
        host.program = program_of("#include \"tests/api/kernels.cl\"");
        assert_ok(clBuildProgram(host.program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    }
    cl_int status;
    cl_kernel kernel = clCreateKernel(host.program, name, &status);
    assert_ok(status);
    return kernel;
}

static inline cl_mem buffer_of(size_t ints) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(host.context, 0, ints * sizeof(int), NULL, &status);
    assert_ok(status);
    return buffer;
}

// It holds 0, 1, 2 and so on.
static inline cl_mem counting_buffer(size_t ints) {
    g_autofree int *values = g_new(int, ints);
    for (size_t i = 0; i < ints; i++)
        values[i] = (int)i;
    return clCreateBuffer(host.context, CL_MEM_COPY_HOST_PTR, ints * sizeof(int), values, NULL);
}

static inline int int_at(cl_mem buffer, size_t index) {
    int value;
    assert_ok(clEnqueueReadBuffer(host.queue, buffer, true, index * sizeof value, sizeof value,
                                  &value, 0, NULL, NULL));
    return value;
}

#define set_argument(kernel, index, type, value)                                                   \
    assert_ok(                                                                                     \
        clSetKernelArg(kernel, index, sizeof(type), &(type){value})) // NOLINT(bugprone-macro-*)

static inline cl_kernel scaling(cl_mem to, cl_mem from, int factor) {
    cl_kernel kernel = kernel_named("scale");
    set_argument(kernel, 0, cl_mem, to);
    set_argument(kernel, 1, cl_mem, from);
    set_argument(kernel, 2, int, factor);
    return kernel;
}

static inline cl_kernel spinning(int turns) {
    cl_kernel kernel = kernel_named("spin");
    set_argument(kernel, 0, cl_mem, buffer_of(80));
    set_argument(kernel, 1, int, turns);
    return kernel;
}

// `after` may be NULL.
static inline cl_event launch(cl_command_queue queue, cl_kernel kernel, size_t items,
                              cl_event after) {
    cl_event event;
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, after != NULL,
                                     after ? &after : NULL, &event));
    return event;
}

static inline cl_int status_of(cl_event event) {
    cl_int status;
    assert_ok(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

// In nanoseconds, once it has ended.
static inline int64_t time_of(cl_event event, cl_profiling_info name) {
    cl_ulong time;
    assert_ok(clWaitForEvents(1, &event));
    assert_ok(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    return (int64_t)time;
}

static inline int64_t start_of(cl_event event) {
    return time_of(event, CL_PROFILING_COMMAND_START);
}

static inline int64_t end_of(cl_event event) {
    return time_of(event, CL_PROFILING_COMMAND_END);
}

static inline int64_t length_of(cl_event event) {
    return end_of(event) - start_of(event);
}

// Two of two clusters each.
static inline void split_device(cl_device_id parts[2]) {
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    assert_ok(clCreateSubDevices(host.device, equally, 2, parts, NULL));
}

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(host.platform, #name))
