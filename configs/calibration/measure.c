// Times microbenchmarks.cl on an OpenCL device, and prints the table that `tilesim calibrate`
// reads. It needs nothing of tilesim's, so it can be built on the board's own host.
//
//     cc measure.c -o measure -lOpenCL
//     ./measure microbenchmarks.cl > measured.csv
//
// A second argument is a part of the device's name, and a third how often each is timed.
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DATA_WORDS = 1 << 20, TEAM = 16, USUAL_REPEATS = 9, MOST_REPEATS = 99 };
enum { MOST_SOURCE_BYTES = 1 << 16, MOST_PLATFORMS = 16, MOST_DEVICES = 16 };

// Who runs a kernel.
typedef enum { ONE_ITEM, ONE_GROUP, ALL_CLUSTERS, MANY_GROUPS, MORE_GROUPS } Launch;

typedef struct {
    const char *entry;
    Launch launch;
    cl_uint count;
    cl_uint size; // with 0, the kernel has no use for the buffer
} Benchmark;

// Each number shows in at least two rows, so that either can be held out.
#define TWICE(entry, launch, count, size)                                                          \
    {entry, launch, count, size}, {                                                                \
        entry, launch, 4 * (count), size                                                           \
    }

static const Benchmark benchmarks[] = {
    {"nothing", ONE_ITEM, 1, 0},
    {"nothing", ALL_CLUSTERS, 1, 0},
    {"nothing", MANY_GROUPS, 1, 0},
    {"nothing", MORE_GROUPS, 1, 0},
    TWICE("barriers", ONE_GROUP, 100, 0),

    TWICE("ddr_latency", ONE_ITEM, 100, 1040),
    TWICE("l2_latency", ONE_ITEM, 100, 1040),
    TWICE("local_latency", ONE_ITEM, 2, 16),
    TWICE("local_bandwidth", ONE_GROUP, 200, 256),

    TWICE("dma_latency", ONE_ITEM, 25, 16),
    TWICE("dma_read", ONE_ITEM, 64, 16),
    TWICE("dma_issue", ONE_ITEM, 25, 40),
    TWICE("dma_read", ONE_GROUP, 8, 4096),
    TWICE("dma_read", ALL_CLUSTERS, 8, 4096),
    TWICE("dma_write", ALL_CLUSTERS, 8, 4096),

    TWICE("multiply_adds", ONE_ITEM, 2000, 0),
    TWICE("packs", ONE_ITEM, 1000, 0),
    TWICE("divides", ONE_ITEM, 250, 0),
    TWICE("integer_divides", ONE_ITEM, 250, 0),
    TWICE("roots", ONE_ITEM, 250, 0),
    TWICE("hypots", ONE_ITEM, 250, 0),
    TWICE("exps", ONE_ITEM, 250, 0),
    TWICE("logs", ONE_ITEM, 250, 0),
    TWICE("cosines", ONE_ITEM, 250, 0),
    TWICE("powers", ONE_ITEM, 250, 0),
    TWICE("tanhs", ONE_ITEM, 250, 0),
    TWICE("floors", ONE_ITEM, 250, 0),
    TWICE("saturations", ONE_ITEM, 250, 0),
    TWICE("relaxed_exps", ONE_ITEM, 250, 0),
    TWICE("relaxed_logs", ONE_ITEM, 250, 0),
    TWICE("relaxed_cosines", ONE_ITEM, 250, 0),
    TWICE("relaxed_powers", ONE_ITEM, 250, 0),
};

static const size_t write_words[] = {16, 1024, DATA_WORDS / 4, DATA_WORDS};
static cl_float zeros[DATA_WORDS];

typedef struct {
    cl_device_id id;
    cl_command_queue queue;
    cl_program program;
    cl_mem data;
    size_t clusters, team;
    int repeats;
} Device;

static void expect(cl_int status, const char *step) {
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
    exit(EXIT_FAILURE);
}

// ---- Setting up ----

static cl_device_id find_device(const char *part_of_name) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count;
    expect(clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count), "find a platform");
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
        for (cl_uint j = 0; j < count && j < MOST_DEVICES; j++) {
            char name[256] = "";
            clGetDeviceInfo(devices[j], CL_DEVICE_NAME, sizeof name, name, NULL);
            bool is_wanted = strstr(name, part_of_name) != NULL;
            fprintf(stderr, "%s %s\n", is_wanted ? "Measuring" : "Passing over", name);
            if (is_wanted)
                return devices[j];
        }
    }
    fprintf(stderr, "no device has '%s' in its name\n", part_of_name);
    exit(EXIT_FAILURE);
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    static char text[MOST_SOURCE_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t bytes = fread(text, 1, sizeof text, file);
    fclose(file);
    cl_int status;
    cl_program program =
        clCreateProgramWithSource(context, 1, &(const char *){text}, &bytes, &status);
    expect(status, "load the kernels");
    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,
                                                      sizeof text, text, NULL) == CL_SUCCESS)
        fputs(text, stderr);
    expect(status, "build the kernels");
    return program;
}

static Device open_device(const char *path, const char *part_of_name) {
    Device device = {.id = find_device(part_of_name)};
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    expect(status, "make a context");
    device.queue = clCreateCommandQueue(context, device.id, CL_QUEUE_PROFILING_ENABLE, &status);
    expect(status, "make a queue");
    device.program = build(context, device.id, path);
    device.data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &status);
    expect(status, "make a buffer");
    clReleaseContext(context);

    cl_uint clusters;
    clGetDeviceInfo(device.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof clusters, &clusters, NULL);
    clGetDeviceInfo(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof device.team, &device.team,
                    NULL);
    device.clusters = clusters;
    device.team = device.team < TEAM ? device.team : TEAM;
    return device;
}

// ---- Timing ----

// It waits for the event, and releases it.
static double seconds_until(cl_event event, cl_profiling_info from, cl_profiling_info to) {
    cl_ulong start, end;
    expect(clWaitForEvents(1, &event), "run a command");
    expect(clGetEventProfilingInfo(event, from, sizeof start, &start, NULL), "read a time");
    expect(clGetEventProfilingInfo(event, to, sizeof end, &end, NULL), "read a time");
    clReleaseEvent(event);
    return (double)(end - start) / 1e9;
}

static int compare_times(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// The median passes over a cold first run, and those that something interrupted.
static double median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return times[count / 2];
}

static size_t groups_of(const Device *device, Launch launch) {
    const size_t groups[] = {1, 1, device->clusters, 25 * device->clusters, 100 * device->clusters};
    return groups[launch];
}

// `part` is "run" or "launch".
static void time_kernel(const Device *device, Benchmark benchmark, const char *part) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(device->program, benchmark.entry, &status);
    expect(status, "find a kernel");
    expect(clSetKernelArg(kernel, 0, sizeof(cl_mem), &device->data), "set an argument");
    expect(clSetKernelArg(kernel, 1, sizeof(cl_uint), &benchmark.count), "set an argument");
    expect(clSetKernelArg(kernel, 2, sizeof(cl_uint), &benchmark.size), "set an argument");
    size_t local = benchmark.launch == ONE_ITEM ? 1 : device->team;
    size_t global = local * groups_of(device, benchmark.launch);

    bool is_launch = strcmp(part, "launch") == 0;
    cl_profiling_info from = is_launch ? CL_PROFILING_COMMAND_QUEUED : CL_PROFILING_COMMAND_START;
    cl_profiling_info to = is_launch ? CL_PROFILING_COMMAND_START : CL_PROFILING_COMMAND_END;
    double times[MOST_REPEATS];
    for (int i = 0; i < device->repeats; i++) {
        cl_event event;
        expect(clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &global, &local, 0, NULL,
                                      &event),
               "launch a kernel");
        times[i] = seconds_until(event, from, to);
    }
    clReleaseKernel(kernel);
    printf("%s,%zu,%zu,%u,%u,[%d],%s,%.9g\n", benchmark.entry, global, local, benchmark.count,
           benchmark.size, benchmark.size ? DATA_WORDS : 1, part, median(times, device->repeats));
}

static void time_write(const Device *device, size_t words) {
    double times[MOST_REPEATS];
    for (int i = 0; i < device->repeats; i++) {
        cl_event event;
        expect(clEnqueueWriteBuffer(device->queue, device->data, CL_FALSE, 0, words * sizeof *zeros,
                                    zeros, 0, NULL, &event),
               "write the buffer");
        times[i] = seconds_until(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END);
    }
    printf("nothing,1,1,1,0,[%zu],write,%.9g\n", words, median(times, device->repeats));
}

int main(int argc, char **argv) {
    long repeats = argc > 3 ? strtol(argv[3], NULL, 10) : USUAL_REPEATS;
    if (argc < 2 || argc > 4 || repeats < 1 || repeats > MOST_REPEATS) {
        fprintf(stderr, "usage: %s microbenchmarks.cl [DEVICE [REPEATS, 1 to %d]] > measured.csv\n",
                argv[0], MOST_REPEATS);
        return EXIT_FAILURE;
    }
    Device device = open_device(argv[1], argc > 2 ? argv[2] : "");
    device.repeats = (int)repeats;

    puts("problem.entry,problem.global,mapping.local,problem.args.count,problem.args.size,"
         "problem.args.data.shape,measured_part,measured_seconds");
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++)
        time_kernel(&device, benchmarks[i], "run");
    time_kernel(&device, (Benchmark){"nothing", ONE_ITEM, 1, 0}, "launch");
    time_kernel(&device, (Benchmark){"nothing", ALL_CLUSTERS, 1, 0}, "launch");
    for (size_t i = 0; i < sizeof write_words / sizeof *write_words; i++)
        time_write(&device, write_words[i]);

    clReleaseMemObject(device.data);
    clReleaseProgram(device.program);
    clReleaseCommandQueue(device.queue);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
