// What the loader sees of the driver: its way in, and the table of calls that every object names.
#include "api/opencl/absent.h"
#include "api/opencl/buffer.h"
#include "api/opencl/device.h"
#include "api/opencl/driver.h"
#include "api/opencl/kernel.h"
#include "api/opencl/platform.h"

#define SET(name) table->name = name

static void fill(cl_icd_dispatch *table) {
    absent_fill(table);
    SET(clGetPlatformIDs);
    SET(clGetPlatformInfo);
    SET(clGetDeviceIDs);
    SET(clUnloadPlatformCompiler);
    SET(clUnloadCompiler);
    SET(clCreateSubDevices);
    SET(clRetainDevice);
    SET(clReleaseDevice);
    SET(clGetDeviceInfo);
    SET(clCreateContext);
    SET(clCreateContextFromType);
    SET(clRetainContext);
    SET(clReleaseContext);
    SET(clGetContextInfo);
    SET(clCreateCommandQueue);
    SET(clCreateCommandQueueWithProperties);
    SET(clRetainCommandQueue);
    SET(clReleaseCommandQueue);
    SET(clGetCommandQueueInfo);
    SET(clFlush);
    SET(clFinish);
    SET(clEnqueueMarkerWithWaitList);
    SET(clEnqueueBarrierWithWaitList);
    SET(clEnqueueMarker);
    SET(clEnqueueBarrier);
    SET(clEnqueueWaitForEvents);
    SET(clCreateBuffer);
    SET(clCreateSubBuffer);
    SET(clRetainMemObject);
    SET(clReleaseMemObject);
    SET(clSetMemObjectDestructorCallback);
    SET(clGetMemObjectInfo);
    SET(clEnqueueReadBuffer);
    SET(clEnqueueWriteBuffer);
    SET(clEnqueueCopyBuffer);
    SET(clEnqueueReadBufferRect);
    SET(clEnqueueWriteBufferRect);
    SET(clEnqueueCopyBufferRect);
    SET(clEnqueueFillBuffer);
    SET(clEnqueueMapBuffer);
    SET(clEnqueueUnmapMemObject);
    SET(clEnqueueMigrateMemObjects);
    SET(clCreateProgramWithSource);
    SET(clCreateProgramWithBinary);
    SET(clCreateProgramWithBuiltInKernels);
    SET(clRetainProgram);
    SET(clReleaseProgram);
    SET(clGetProgramInfo);
    SET(clGetProgramBuildInfo);
    SET(clBuildProgram);
    SET(clCompileProgram);
    SET(clLinkProgram);
    SET(clCreateKernel);
    SET(clCreateKernelsInProgram);
    SET(clRetainKernel);
    SET(clReleaseKernel);
    SET(clSetKernelArg);
    SET(clGetKernelInfo);
    SET(clGetKernelArgInfo);
    SET(clGetKernelWorkGroupInfo);
    SET(clEnqueueNDRangeKernel);
    SET(clEnqueueTask);
    SET(clCreateUserEvent);
    SET(clSetUserEventStatus);
    SET(clRetainEvent);
    SET(clReleaseEvent);
    SET(clWaitForEvents);
    SET(clSetEventCallback);
    SET(clGetEventInfo);
    SET(clGetEventProfilingInfo);
    SET(clGetExtensionFunctionAddress);
    SET(clGetExtensionFunctionAddressForPlatform);
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    driver_lock();
    if (!driver.platform) {
        fill(&dispatch_table);
        platform_open();
    }
    driver_unlock();
    return clGetPlatformIDs(room, platforms, count);
}

#define FUNCTION(name)                                                                             \
    { #name, (void *)(name) }

void *clGetExtensionFunctionAddress(const char *name) {
    static const struct {
        const char *name;
        void *address;
    } functions[] = {
        FUNCTION(clIcdGetPlatformIDsKHR),          FUNCTION(clGetPlatformInfo),
        FUNCTION(clSetLocalMemSizeTILESIM),        FUNCTION(clSetExecutionModeTILESIM),
        FUNCTION(clCreateScratchpadBufferTILESIM), FUNCTION(clSetKernelCacheMaintenanceTILESIM),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_strcmp0(name, functions[i].name) == 0)
            return functions[i].address;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    return platform == driver.platform ? clGetExtensionFunctionAddress(name) : NULL;
}
