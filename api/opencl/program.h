// Program objects. building.c compiles and links them.
#pragma once

#include "api/opencl/objects.h"

// An empty one. With no devices it has those of the context.
cl_program program_new(cl_context context, const cl_device_id *devices, cl_uint count);
// A list that a call may leave out, of devices that must be among those known.
cl_int program_check_devices(const GPtrArray *known, const cl_device_id *devices, cl_uint count);
