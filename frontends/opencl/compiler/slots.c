#include "frontends/opencl/compiler/slots.h"

#include "frontends/opencl/compiler/ir.h"

#include <llvm-c/DebugInfo.h>

LLVMValueRef slots_new_variable(const Kernel *kernel, LLVMTypeRef type, const char *name) {
    LLVMBasicBlockRef first =
        LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(kernel->builder)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(pass_context());
    LLVMPositionBuilder(builder, first, LLVMGetFirstInstruction(first));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, name);
    LLVMDisposeBuilder(builder);
    return variable;
}

int64_t slots_count(const Kernel *kernel, LLVMTypeRef type) {
    return type == pass_void_type() ? 0
                                    : (int64_t)(LLVMABISizeOfType(kernel->layout, type) + 7) / 8;
}

static LLVMValueRef new_slots(const Kernel *kernel, LLVMTypeRef type, const char *name) {
    return slots_new_variable(
        kernel, LLVMArrayType(pass_integer_type(64), (unsigned)slots_count(kernel, type)), name);
}

static LLVMValueRef slot_at(const Kernel *kernel, LLVMValueRef slots, int64_t index) {
    return LLVMBuildGEP2(kernel->builder, LLVMGetAllocatedType(slots), slots,
                         (LLVMValueRef[]){ir_int64(0), ir_int64(index)}, 2, "");
}

static LLVMValueRef read_one(const Kernel *kernel, const char *hook, int64_t *slot) {
    return ir_call(kernel, hook, pass_integer_type(64), (LLVMValueRef[]){ir_int64((*slot)++)}, 1);
}

static void write_one(const Kernel *kernel, LLVMValueRef bits, int64_t *slot) {
    ir_call(kernel, HOOK_PREFIX "hand_over", pass_void_type(),
            (LLVMValueRef[]){ir_int64((*slot)++), bits}, 2);
}

LLVMValueRef slots_read_to_variable(const Kernel *kernel, const char *hook, LLVMTypeRef type,
                                    const char *name, int64_t *slot) {
    LLVMValueRef slots = new_slots(kernel, type, name);
    for (int64_t i = 0; i < slots_count(kernel, type); i++) {
        LLVMValueRef bits = read_one(kernel, hook, slot);
        LLVMBuildStore(kernel->builder, bits, slot_at(kernel, slots, i));
    }
    return ir_cast(kernel, slots, LLVMPointerType(type, 0));
}

static bool is_one_word(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMPointerTypeKind ||
           (kind == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64);
}

LLVMValueRef slots_read(const Kernel *kernel, const char *hook, LLVMTypeRef type, int64_t *slot) {
    if (is_one_word(type))
        return ir_cast(kernel, read_one(kernel, hook, slot), type);
    return LLVMBuildLoad2(kernel->builder, type,
                          slots_read_to_variable(kernel, hook, type, "argument", slot), "");
}

void slots_write(const Kernel *kernel, LLVMValueRef value, int64_t *slot) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMTypeOf(value), word = pass_integer_type(64);
    if (is_one_word(type)) {
        write_one(kernel, ir_cast(kernel, value, word), slot);
        return;
    }
    LLVMValueRef slots = new_slots(kernel, type, "argument");
    for (int64_t i = 0; i < slots_count(kernel, type); i++)
        LLVMBuildStore(builder, ir_int64(0), slot_at(kernel, slots, i));
    LLVMBuildStore(builder, value, ir_cast(kernel, slots, LLVMPointerType(type, 0)));
    for (int64_t i = 0; i < slots_count(kernel, type); i++)
        write_one(kernel, LLVMBuildLoad2(builder, word, slot_at(kernel, slots, i), ""), slot);
}

void slots_add_step(Kernel *kernel) {
    LLVMTypeRef pointer = pass_pointer_type();
    LLVMTypeRef type = LLVMFunctionType(
        pass_integer_type(64), (LLVMTypeRef[]){pointer, pointer, pass_integer_type(64)}, 3, false);
    g_autofree char *name = g_strdup_printf("tilesim_step_%u", kernel->steps->len);
    LLVMValueRef step = LLVMAddFunction(kernel->module, name, type);
    ir_add_function_attribute(step, "null_pointer_is_valid");
    // Or else a printf might become a puts.
    LLVMAddTargetDependentFunctionAttr(step, "no-builtins", "");
    g_ptr_array_add(kernel->steps, step);
    LLVMSetCurrentDebugLocation2(kernel->builder, NULL);
    LLVMPositionBuilderAtEnd(kernel->builder, pass_append_block(step));
}
