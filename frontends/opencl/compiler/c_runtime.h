// Turns what the device cannot run of C and C++ into calls of library/runtime/, or of the device:
// atomics, fences, parallel regions and fprintf.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Before the runtime is linked.
void c_runtime_call(Kernel *kernel);
