#include "frontends/opencl/compiler/shields.h"

#include "frontends/opencl/compiler/ir.h"

// The first returns its argument, and the second may read its array.
#define VALUE_SHIELD "tilesim.shield.value"
#define ARRAY_SHIELD "tilesim.shield.array"

// Follows constant steps back from the pointer, and adds them to the offset.
static LLVMValueRef base_of(const Kernel *kernel, LLVMValueRef pointer, int64_t *offset) {
    for (; LLVMIsAGetElementPtrInst(pointer = ir_without_casts(pointer));
         pointer = LLVMGetOperand(pointer, 0)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(pointer); i++) {
            if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i)))
                return pointer;
            int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(pointer, i));
            if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
                *offset += (int64_t)LLVMOffsetOfElement(kernel->layout, type, (unsigned)index);
                type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
                continue;
            }
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += (int64_t)((uint64_t)index * LLVMABISizeOfType(kernel->layout, type));
        }
    }
    return pointer;
}

static bool is_kept(LLVMValueRef access) {
    LLVMValueRef before = LLVMGetPreviousInstruction(access);
    return before && g_str_equal(ir_callee_name(before), HOOK_PREFIX "keep");
}

void shields_keep_overrun_arrays(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef access = instructions->pdata[i], pointer = ir_pointer_of(access);
        int64_t offset = 0;
        LLVMValueRef array = pointer ? LLVMIsAAllocaInst(base_of(kernel, pointer, &offset)) : NULL;
        if (!array || is_kept(access) ||
            (uint64_t)offset < LLVMABISizeOfType(kernel->layout, LLVMGetAllocatedType(array)))
            continue;
        LLVMPositionBuilderBefore(kernel->builder, access);
        ir_call(kernel, HOOK_PREFIX "keep", pass_void_type(),
                (LLVMValueRef[]){ir_cast(kernel, array, pass_integer_type(64))}, 1);
    }
}

static LLVMValueRef shield(const Kernel *kernel, LLVMValueRef value, bool is_array) {
    g_autofree char *name = ir_typed_name(is_array ? ARRAY_SHIELD : VALUE_SHIELD, value);
    return is_array ? ir_call(kernel, name, pass_void_type(), &value, 1)
                    : ir_call_pure(kernel, name, LLVMTypeOf(value), &value, 1);
}

static void shield_result(const Kernel *kernel, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(kernel->builder, LLVMGetNextInstruction(instruction));
    LLVMValueRef call = shield(kernel, instruction, false);
    LLVMReplaceAllUsesWith(instruction, call);
    LLVMSetOperand(call, 0, instruction);
}

static void shield_constant_factors(const Kernel *kernel, LLVMValueRef product) {
    LLVMPositionBuilderBefore(kernel->builder, product);
    for (unsigned i = 0; i < 2; i++)
        if (LLVMIsAConstant(LLVMGetOperand(product, i)))
            LLVMSetOperand(product, i, shield(kernel, LLVMGetOperand(product, i), false));
}

static void shield_arrays(const Kernel *kernel, LLVMValueRef end) {
    LLVMValueRef step = LLVMGetBasicBlockParent(LLVMGetInstructionParent(end));
    LLVMPositionBuilderBefore(kernel->builder, end);
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(step)); at != end && at;
         at = LLVMGetNextInstruction(at))
        if (LLVMIsAAllocaInst(at))
            shield(kernel, at, true);
}

static bool is_product(LLVMValueRef instruction) {
    const char *name = ir_callee_name(instruction);
    return ir_opcode(instruction) == LLVMFMul || g_str_has_prefix(name, "llvm.fma.") ||
           g_str_has_prefix(name, "llvm.fmuladd.");
}

// Left to itself, LLVM would:
// - merge the loads of two branches into one, which has the line of neither;
// - add converted integers as integers, and drop or round a constant factor;
// - remove an array that is never read, or its last stores, though some may be outside it.
void shields_add(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        LLVMOpcode opcode = ir_opcode(instruction);
        if (opcode == LLVMLoad || opcode == LLVMSIToFP || opcode == LLVMUIToFP)
            shield_result(kernel, instruction);
        else if (is_product(instruction))
            shield_constant_factors(kernel, instruction);
        else if (opcode == LLVMRet)
            shield_arrays(kernel, instruction);
        else if (g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime.end"))
            LLVMInstructionEraseFromParent(instruction);
    }
}

void shields_remove(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i];
        const char *name = ir_callee_name(call);
        if (g_str_has_prefix(name, VALUE_SHIELD) || g_str_has_prefix(name, ARRAY_SHIELD))
            ir_replace(call, LLVMGetOperand(call, 0));
    }
}
