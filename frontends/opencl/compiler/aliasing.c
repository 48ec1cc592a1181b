#include "frontends/opencl/compiler/aliasing.h"

#include "frontends/opencl/compiler/ir.h"

#include <string.h>

static LLVMMetadataRef text_node(const char *text) {
    return LLVMMDStringInContext2(pass_context(), text, strlen(text));
}

// To LLVM's type-based analysis, each address space is a type of its own.
static LLVMValueRef tag_of(AddressSpace space) {
    static const char *const names[] = {"private", "global", "constant", "local"};
    LLVMContextRef context = pass_context();
    LLVMMetadataRef offset = LLVMValueAsMetadata(ir_int64(0));
    LLVMMetadataRef root = LLVMMDNodeInContext2(context, (LLVMMetadataRef[]){text_node("any")}, 1);
    LLVMMetadataRef type = LLVMMDNodeInContext2(
        context, (LLVMMetadataRef[]){text_node(names[space]), root, offset}, 3);
    return LLVMMetadataAsValue(
        context, LLVMMDNodeInContext2(context, (LLVMMetadataRef[]){type, type, offset}, 3));
}

static void forget_restrict(LLVMValueRef instruction) {
    LLVMSetMetadata(instruction, ir_metadata_kind("alias.scope"), NULL);
    LLVMSetMetadata(instruction, ir_metadata_kind("noalias"), NULL);
}

void aliasing_declare(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i], pointer = ir_pointer_of(instruction);
        if (LLVMIsACallInst(instruction) && !LLVMIsAMemIntrinsic(instruction))
            forget_restrict(instruction);
        unsigned space = pointer ? LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) : SPACE_ANY;
        // A pointer of C's looks private, wherever it points.
        if (space < SPACE_ANY && (space != SPACE_PRIVATE || !kernel->has_c))
            LLVMSetMetadata(instruction, ir_metadata_kind("tbaa"), tag_of(space));
    }
}

void aliasing_forget(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++)
        forget_restrict(instructions->pdata[i]);
}
