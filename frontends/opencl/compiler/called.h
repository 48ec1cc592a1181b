// The functions that inlining has left, because they are still called or have their address taken.
// Each becomes a step, and its address the number of that step.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Whether there is any such function, or any call through a pointer.
bool called_exist(const Kernel *kernel);
// Each new step calls its function, which is then to be inlined. `constructors` may be NULL.
bool called_become_steps(Kernel *kernel, LLVMValueRef constructors, GError **error);
// After that: takes their arrays of variable length from the stack.
void called_place_arrays(const Kernel *kernel);
