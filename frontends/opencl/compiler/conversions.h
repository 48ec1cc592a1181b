// OpenCL's conversions between numbers, or between vectors of them.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

typedef struct {
    const Kernel *kernel;
    LLVMTypeRef to;
    bool from_signed, to_signed, saturates;
    char rounding; // e, z, p, n, or 0 for the type's default
} Conversion;

// Makes the instructions where the builder is.
LLVMValueRef conversions_apply(const Conversion *how, LLVMValueRef value);
// Makes the convert_TYPE[_sat][_ROUNDING] functions that are called. There are thousands in all.
// Those that round a real in one direction are left as calls.
void conversions_define(Kernel *kernel);
// Makes those too, after `instrument`. Each is one instruction of a PE, but many of the host.
void conversions_define_directed(Kernel *kernel);
