// Instruction selection: what an LLVM instruction is on the clustered machine.
#pragma once

#include "study/partition/compiler/walk.h"
#include "study/partition/opcode.h"

// Whether the value is its first operand at no cost: a change of type, or a constant offset that a
// load or store adds.
bool select_is_alias(LLVMValueRef value);
// Whether the instruction makes no operation of its own.
bool select_is_free(LLVMValueRef instruction);
// Whether it is memcpy, memmove or memset.
bool select_is_block_access(LLVMValueRef instruction);
Opcode select_opcode(LLVMValueRef instruction);
