// Kalray's host extensions, as tilesim's OpenCL platform offers them. Ask the platform for each
// function, as for any extension:
//
//     clSetLocalMemSizeTILESIM_fn set_size = (clSetLocalMemSizeTILESIM_fn)
//         clGetExtensionFunctionAddressForPlatform(platform, "clSetLocalMemSizeTILESIM");
//
// A setting holds for the commands that are enqueued after it. A sub-device starts with its
// parent's settings.
#ifndef TILESIM_OPENCL_H
#define TILESIM_OPENCL_H

#include <CL/cl.h>

#define cl_tilesim_mppa 1

// Splits the scratchpad of each of the device's clusters: that many bytes for local and private
// memory and for buffers, and the rest for its L2.
typedef cl_int(CL_API_CALL *clSetLocalMemSizeTILESIM_fn)(cl_device_id device, cl_ulong bytes);

#define CL_EXECUTION_MODE_SPMD_TILESIM 0       // a work-item on each PE
#define CL_EXECUTION_MODE_LINEARIZED_TILESIM 1 // a work-group on each PE

typedef cl_int(CL_API_CALL *clSetExecutionModeTILESIM_fn)(cl_device_id device, cl_uint mode);

// clCreateBuffer, in the scratchpad of one of the device's clusters, counted from 0. It first waits
// for the kernel that is running there.
typedef cl_mem(CL_API_CALL *clCreateScratchpadBufferTILESIM_fn)(cl_context context,
                                                                cl_device_id device,
                                                                cl_uint cluster, cl_mem_flags flags,
                                                                size_t size, void *host_ptr,
                                                                cl_int *errcode_ret);

// Both are true at first.
typedef cl_int(CL_API_CALL *clSetKernelCacheMaintenanceTILESIM_fn)(cl_kernel kernel,
                                                                   cl_bool invalidate_before,
                                                                   cl_bool flush_after);

#endif
