// An OpenCL host program: 269 dot products of float4s. It needs nothing of tilesim's.
//
//     cc dot_host.c -o dot_host -lOpenCL
//     tilesim exec -- ./dot_host
//
// Given a binary of dot4.cl from `tilesim compile`, it loads that in place of its own source.
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 269, MOST_BINARY_BYTES = 1 << 20 };

static const char *source =
    "__kernel void dot4(__global const float4 *a, __global const float4 *b,\n"
    "                   __global float *c, int count) {\n"
    "    int i = get_global_id(0);\n"
    "    if (i < count)\n"
    "        c[i] = dot(a[i], b[i]);\n"
    "}\n";

static void expect(cl_int status, const char *step) {
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
    exit(EXIT_FAILURE);
}

static cl_program load_binary(cl_context context, cl_device_id device, const char *path,
                              cl_int *status) {
    static unsigned char binary[MOST_BINARY_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t bytes = fread(binary, 1, sizeof binary, file);
    fclose(file);
    const unsigned char *start = binary;
    return clCreateProgramWithBinary(context, 1, &device, &bytes, &start, NULL, status);
}

static cl_kernel make_kernel(cl_context context, cl_device_id device, const char *binary_path) {
    cl_int status;
    cl_program program = binary_path
                             ? load_binary(context, device, binary_path, &status)
                             : clCreateProgramWithSource(context, 1, &source, NULL, &status);
    expect(status, "load the program");
    expect(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "dot4", &status);
    expect(status, "find the kernel");
    clReleaseProgram(program);
    return kernel;
}

static cl_mem make_buffer(cl_context context, size_t bytes, void *values) {
    cl_int status;
    cl_mem_flags flags = values ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_WRITE_ONLY;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, values, &status);
    expect(status, "make a buffer");
    return buffer;
}

// Returns the kernel's time in nanoseconds.
static cl_ulong launch(cl_command_queue queue, cl_device_id device, cl_kernel kernel) {
    size_t local;
    expect(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof local, &local,
                                    NULL),
           "ask for the size of a work-group");
    if (local > 64)
        local = 64;
    size_t global = (COUNT + local - 1) / local * local;
    cl_event event;
    expect(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, &event),
           "launch the kernel");
    expect(clWaitForEvents(1, &event), "run the kernel");

    cl_ulong start, end;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    return end - start;
}

int main(int argc, char **argv) {
    static cl_float4 a[COUNT], b[COUNT];
    static float c[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int lane = 0; lane < 4; lane++) {
            a[i].s[lane] = (float)(i % 200);
            b[i].s[lane] = (float)(2 * i % 300);
        }
    }

    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    expect(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    expect(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    expect(status, "make a context");
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    expect(status, "make a queue");

    cl_kernel kernel = make_kernel(context, device, argc > 1 ? argv[1] : NULL);
    cl_mem buffers[] = {make_buffer(context, sizeof a, a), make_buffer(context, sizeof b, b),
                        make_buffer(context, sizeof c, NULL)};
    for (cl_uint i = 0; i < 3; i++)
        expect(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "set a buffer");
    expect(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){COUNT}), "set the count");
    cl_ulong nanoseconds = launch(queue, device, kernel);
    expect(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof c, c, 0, NULL, NULL),
           "read the result");

    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += c[i] != 4 * a[i].s[0] * b[i].s[0];
    printf("%g %g %g %g %g ... in %llu ns\n", c[0], c[1], c[2], c[3], c[4],
           (unsigned long long)nanoseconds);
    printf("%s: %d of %d are right\n", wrong ? "Failure" : "Success", COUNT - wrong, COUNT);

    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
