// What each instruction asks of the PE.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The functions of the host's C library that a kernel may call.
bool operations_is_library(const char *name);
bool operations_is_trap(const char *name);

// The set of the instructions whose values depend on something loaded.
GHashTable *operations_on_data(const GPtrArray *instructions);

// A block's entry in the summary, while it is made.
typedef struct {
    json_t *rows;
    GHashTable *sources; // from each of its values to the rows that it comes from
} BlockList;

BlockList operations_begin_block(void);
void operations_add(Kernel *kernel, BlockList *block, LLVMValueRef instruction,
                    InstructionKind kind, LLVMTypeRef type, LoadWait wait);
// The same for an instruction's arithmetic, if it has any.
void operations_add_arithmetic(Kernel *kernel, BlockList *block, LLVMValueRef instruction,
                               bool is_on_data);
