// The static constructors of C and C++.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// A function that runs them all, or NULL if the kernel needs none.
LLVMValueRef constructors_gather(Kernel *kernel, LLVMValueRef entry);
