// Calls between OpenCL C and C. C has no address spaces, and the host's calling convention passes
// some vectors as other types of their size, and large ones through memory.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Replaces a call whose types differ from those of the function's definition.
bool c_calls_match(Kernel *kernel, LLVMValueRef call, GError **error);

// These are for a call whose function is replaced by instructions, and work where the builder is.
// An argument, counted as in the source, as that type. NULL if it is not there, or is no such
// thing.
LLVMValueRef c_calls_argument(const Kernel *kernel, LLVMValueRef call, unsigned index,
                              LLVMTypeRef type);
unsigned c_calls_argument_count(LLVMValueRef call);
// Hands the value to the caller, and erases the call. Returns false if it expects something else.
bool c_calls_return(const Kernel *kernel, LLVMValueRef call, LLVMValueRef value);
