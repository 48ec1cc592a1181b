// Which divides, roots and library functions a PE may approximate. Only their cost changes: no
// fast-math flag is ever set, so their values are the exact ones on every host.
//
// LLVM would drop a mark as it moves code, and takes these operations to be cheap enough to run
// ahead of their branch. So they pass through the optimiser as opaque calls, named for what they
// are.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Hides one instruction, which must be such an operation. Returns what takes its place.
LLVMValueRef relaxed_hide(Kernel *kernel, LLVMValueRef instruction, bool is_relaxed);
// Hides those of a function that are still in the open.
void relaxed_hide_all(Kernel *kernel, LLVMValueRef function, Relaxation relaxation);
// Puts back those that LLVM can now work out, or make into a multiply.
void relaxed_reveal_constants(Kernel *kernel);
// Puts them all back, with their marks. No pass may run between this and `instrument`.
void relaxed_reveal(Kernel *kernel);

// Of an fdiv, an frem, or a call of a root or a library function. A reciprocal is an fdiv of 1, and
// a reciprocal root an fdiv of 1 by a root, with both marked.
bool relaxed_is_marked(LLVMValueRef instruction);
