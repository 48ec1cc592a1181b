// Which functions are inlined: all of OpenCL C's, and of C's all but those that are recursive, have
// an array of variable length, or would make the kernel too large.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

void inlining_set(LLVMValueRef function, bool is_inlined);
void inlining_choose(const Kernel *kernel);
// The runtime's slow paths ask not to be inlined. Call it while they still say so.
void inlining_respect_hint(LLVMValueRef function);
