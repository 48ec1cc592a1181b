// Buffers, in DDR or in a scratchpad.
#pragma once

#include "api/opencl/objects.h"

// That of the largest type, long16.
enum { BUFFER_ALIGNMENT_BYTES = 128 };

// The extension of tilesim_opencl.h.
cl_mem clCreateScratchpadBufferTILESIM(cl_context context, cl_device_id device, cl_uint cluster,
                                       cl_mem_flags flags, size_t bytes, void *host_pointer,
                                       cl_int *status);
