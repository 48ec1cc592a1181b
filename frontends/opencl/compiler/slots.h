// Arguments and results pass to and from a step in slots of 64 bits, whatever their types. So a
// call through a pointer of the wrong type cannot harm the host. These work where the builder is.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// It goes in the first block, from where it can go to registers.
LLVMValueRef slots_new_variable(const Kernel *kernel, LLVMTypeRef type, const char *name);

int64_t slots_count(const Kernel *kernel, LLVMTypeRef type);
// Each of these moves `slot` on. `hook` gives a slot's bits.
LLVMValueRef slots_read_to_variable(const Kernel *kernel, const char *hook, LLVMTypeRef type,
                                    const char *name, int64_t *slot);
LLVMValueRef slots_read(const Kernel *kernel, const char *hook, LLVMTypeRef type, int64_t *slot);
void slots_write(const Kernel *kernel, LLVMValueRef value, int64_t *slot);

// Adds a step, and leaves the builder in it.
void slots_add_step(Kernel *kernel);
