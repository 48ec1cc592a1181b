#include "study/partition/compiler/address.h"

#include "sim/random.h"
#include "study/partition/compiler/walk.h"

typedef struct {
    LLVMTargetDataRef layout;
    Address sum;
    int steps_left;
} Expansion;

static void expand(Expansion *expansion, LLVMValueRef value, uint64_t factor);

static void expand_indices(Expansion *expansion, LLVMValueRef element, uint64_t factor) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(element); i++) {
        LLVMValueRef index = LLVMGetOperand(element, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            expansion->sum.offset += factor * LLVMOffsetOfElement(expansion->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            expand(expansion, index, factor * LLVMABISizeOfType(expansion->layout, type));
        }
    }
}

static bool is_constant(LLVMValueRef value) {
    return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

// Returns false for a value that is no sum of others. Narrow sums may wrap, and are left whole.
static bool expand_operands(Expansion *expansion, LLVMValueRef value, uint64_t factor) {
    LLVMOpcode opcode = walk_opcode(value);
    if (!opcode || LLVMGetNumOperands(value) == 0 ||
        (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind &&
         LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 32))
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0);
    LLVMValueRef right = LLVMGetOperand(value, (unsigned)LLVMGetNumOperands(value) - 1);
    if (opcode == LLVMGetElementPtr)
        expand_indices(expansion, value, factor);
    else if (opcode == LLVMAdd || opcode == LLVMSub)
        expand(expansion, right, opcode == LLVMAdd ? factor : -factor);
    else if (opcode == LLVMMul && is_constant(right))
        factor *= (uint64_t)LLVMConstIntGetSExtValue(right);
    else if (opcode == LLVMMul && is_constant(left))
        factor *= (uint64_t)LLVMConstIntGetSExtValue(left), left = right;
    else if (opcode == LLVMShl && is_constant(right))
        factor <<= LLVMConstIntGetZExtValue(right) % 64;
    else if (opcode != LLVMBitCast && opcode != LLVMSExt)
        return false;
    expand(expansion, left, factor);
    return true;
}

static void expand(Expansion *expansion, LLVMValueRef value, uint64_t factor) {
    uint64_t identity = (uintptr_t)value;
    if (is_constant(value))
        expansion->sum.offset += factor * (uint64_t)LLVMConstIntGetSExtValue(value);
    else if (expansion->steps_left-- <= 0 || !expand_operands(expansion, value, factor))
        expansion->sum.unknowns += factor * random_next(&identity);
}

Address address_of(LLVMTargetDataRef layout, LLVMValueRef pointer) {
    Expansion expansion = {layout, .steps_left = 200};
    expand(&expansion, pointer, 1);
    return expansion.sum;
}
