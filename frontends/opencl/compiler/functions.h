// The functions of the host's C library that a kernel may call.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

bool function_is_library(const char *name);
bool function_is_trap(const char *name);
// Whether it is one of "floor|ceil", say, in C's spelling or in LLVM's.
bool function_is_among(const char *name, const char *choices);
// INSTRUCTION_MOVE unless the value is a call of one of them.
InstructionKind function_kind(LLVMValueRef call);
