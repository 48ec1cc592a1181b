// The types of the source, as the debug information describes them. None that is returned here is a
// typedef or has a qualifier, and void is NULL.
#pragma once

#include <jansson.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

enum { MOST_FIELDS = 65536 };

LLVMValueRef debug_type_of_parameter(LLVMValueRef function, unsigned index);
bool debug_type_is_pointer(LLVMValueRef type);
// What a pointer points to.
LLVMValueRef debug_type_target(LLVMValueRef pointer);
int64_t debug_type_bytes(LLVMValueRef type);
// [kind, bytes, offset] for each number in the type. It stops once it has passed MOST_FIELDS.
json_t *debug_type_fields(LLVMValueRef type);
