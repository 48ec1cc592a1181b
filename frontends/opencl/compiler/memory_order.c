#include "frontends/opencl/compiler/memory_order.h"

#include "frontends/opencl/compiler/ir.h"

#include <string.h>

// The one buffer or array that the pointer is in, or NULL.
static LLVMValueRef origin_of(LLVMValueRef pointer) {
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    ir_add_origins(pointer, origins);
    g_autoptr(GList) list = g_hash_table_get_keys(origins);
    return list && !list->next ? list->data : NULL;
}

// Inlining leaves this on the accesses through a `restrict` pointer.
static bool is_restricted(LLVMValueRef access) {
    const char *name = "alias.scope";
    return LLVMGetMetadata(access,
                           LLVMGetMDKindIDInContext(pass_context(), name, (unsigned)strlen(name)));
}

static bool is_array(LLVMValueRef origin) {
    return origin && (LLVMIsAAllocaInst(origin) || LLVMIsAGlobalVariable(origin));
}

static bool changes_in(LLVMBasicBlockRef block, LLVMValueRef pointer) {
    return LLVMIsAInstruction(pointer) && LLVMGetInstructionParent(pointer) == block;
}

bool memory_order_matters(LLVMValueRef store, LLVMValueRef load, bool is_carried,
                          GHashTable *on_data) {
    LLVMValueRef to = ir_without_casts(ir_pointer_of(store));
    LLVMValueRef from = ir_without_casts(ir_pointer_of(load));
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_of(store))) !=
        LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_of(load))))
        return false;
    LLVMValueRef written = origin_of(to), read = origin_of(from);
    if (!written || written != read)
        return !is_restricted(store) && !is_restricted(load) && !is_array(written) &&
               !is_array(read);
    // Within one array, a compiler can tell two indices apart unless one of them was loaded.
    if (g_hash_table_contains(on_data, to) || g_hash_table_contains(on_data, from))
        return true;
    return to == from && !(is_carried && changes_in(LLVMGetInstructionParent(load), to));
}
