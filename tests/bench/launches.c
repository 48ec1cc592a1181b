// A host program of many short commands: `launches N` writes 1024 floats, doubles them and reads
// them back, N times.
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdlib.h>

enum { COUNT = 1024 };

int main(int argc, char **argv) {
    const char *source = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }";
    cl_platform_id platform;
    cl_device_id device;
    if (argc != 2 || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    static float values[COUNT];
    cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);

    size_t global = COUNT, local = 16;
    for (long turn = strtol(argv[1], NULL, 10); turn > 0; turn--) {
        values[COUNT - 1] = (float)turn;
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
        if (values[COUNT - 1] != 2 * (float)turn)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
