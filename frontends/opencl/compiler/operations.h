// What each instruction asks of the PE.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The functions of the host's C library that a kernel may call.
bool operations_is_library(const char *name);
bool operations_is_trap(const char *name);

// The set of the instructions whose values depend on something loaded.
GHashTable *operations_on_data(const GPtrArray *instructions);

// Adds to a block's list in the summary.
void operations_add(Kernel *kernel, json_t *list, LLVMValueRef instruction, Operation operation,
                    LLVMTypeRef type);
// The same for an instruction's arithmetic, if it has any.
void operations_add_arithmetic(Kernel *kernel, json_t *list, LLVMValueRef instruction,
                               bool is_on_data);
