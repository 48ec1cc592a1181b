// C's atomics, as the device's own.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The builder is before the instruction. One that is no atomic, or none that a PE has, is left.
void c_atomics_lower(const Kernel *kernel, LLVMValueRef instruction);
