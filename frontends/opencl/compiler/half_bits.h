// Conversions between reals and the bits of halves, in integer and wider real arithmetic.
// Each takes a scalar or a vector, and makes its instructions where the builder is.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

enum { HALF_SIGN = 0x8000, HALF_MAGNITUDE = 0x7fff };

// The float that has the half's value.
LLVMValueRef half_bits_widen(const Kernel *kernel, LLVMValueRef bits);
// A float of another value, which is subnormal, normal or a signalling NaN if the half is.
LLVMValueRef half_bits_keep_class(const Kernel *kernel, LLVMValueRef bits);
// The half nearest to a float or a double. A tie goes to the even one, and a NaN keeps its sign.
LLVMValueRef half_bits_narrow(const Kernel *kernel, LLVMValueRef real);
