// OpenCL C's built-in functions. The helper links those that a kernel calls, and they are then
// costed like the kernel's own code. The conversions are made by the helper itself.
//
// A call of tilesim_hook_NAME(...) becomes one of opencl_NAME(core, site, ...), in abi.h.
#include "frontends/opencl/device/calls.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define PURE __attribute__((const))
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(text) #text
#define TEXT(macro) QUOTE(macro)
#define EACH_WRITABLE_SPACE(X) X(__global) X(__local) X(__private)
#define EACH_SPACE(X) EACH_WRITABLE_SPACE(X) X(__constant)

#include "work.cl"
#include "scalars.cl"

// The other files are templates, which instances.sh includes once for each type. For float4:
//     S is float, N and WIDTH are 4, SI is int, SU is uint, BITS is 32, and LLVM_TYPE is v4f32.
// A scalar's N is empty. WIDE is the integer type of twice the size.
#define T JOIN(S, N)
#define I JOIN(SI, N)
#define U JOIN(SU, N)
#define INT JOIN(int, N)
#define TO(type, x) JOIN(convert_, type)(x)
#define AS(type, x) __builtin_astype((x), type)
#define LANES _Pragma("unroll") for (int i = 0; i < WIDTH; i++)
#define INTRINSIC(name) __asm__("llvm." #name "." TEXT(LLVM_TYPE))

#include "generated/opencl_instances.cl"
