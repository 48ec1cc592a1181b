// An address as a sum of unknown values and a constant, to tell a[i] from a[i + 1].
#pragma once

#include <llvm-c/Target.h>
#include <stdint.h>

typedef struct {
    uint64_t unknowns; // a hash of the values and their factors
    uint64_t offset;
} Address;

Address address_of(LLVMTargetDataRef layout, LLVMValueRef pointer);
