// Lists a block's instructions in the summary, with what each needs of the others.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The address space that an access is known to be in, or SPACE_ANY.
AddressSpace blocks_space_of(const Kernel *kernel, LLVMValueRef access);

// The instructions are a basic block, or a part of one. `jumps_back` says that the last of them
// closes a loop. Returns the block's number, or -1 if it takes no time.
int64_t blocks_add(Kernel *kernel, const GPtrArray *instructions, bool jumps_back,
                   GHashTable *on_data);
// Whether the instructions are the whole body of a loop.
bool blocks_is_loop(const GPtrArray *instructions);
