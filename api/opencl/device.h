// The chip and its sub-devices, and the limits that follow from their settings.
#pragma once

#include "api/opencl/objects.h"

// For platform_open.
cl_device_id device_of_chip(void);

// The most items in a work-group.
int64_t device_group_items(cl_device_id device);
// What its L2, and the buffers in its scratchpads, leave for a work-group.
int64_t device_local_bytes(cl_device_id device);
// For its local and private memory together, to which an L2 of no set size gives way.
int64_t device_group_bytes(cl_device_id device);

// The extensions of tilesim_opencl.h.
cl_int clSetLocalMemSizeTILESIM(cl_device_id device, cl_ulong bytes);
cl_int clSetExecutionModeTILESIM(cl_device_id device, cl_uint mode);
