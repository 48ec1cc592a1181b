// What each instruction asks of the PE.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The set of the instructions whose values depend on something loaded.
GHashTable *operations_on_data(const GPtrArray *instructions);

typedef struct {
    InstructionKind kind; // INSTRUCTION_MOVE if it is free: its neighbours do its work
    int64_t elements, bits;
} Operation;

Operation operation_of(const Kernel *kernel, LLVMValueRef instruction);
