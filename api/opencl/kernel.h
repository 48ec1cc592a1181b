// Kernel objects, and what they need of a device.
#pragma once

#include "api/opencl/objects.h"

// The most items in one of its work-groups.
int64_t kernel_group_items(cl_kernel kernel, cl_device_id device);
// With its arguments as they are now.
uint64_t kernel_local_bytes(cl_kernel kernel);

// The extension of tilesim_opencl.h.
cl_int clSetKernelCacheMaintenanceTILESIM(cl_kernel kernel, cl_bool invalidates, cl_bool flushes);
