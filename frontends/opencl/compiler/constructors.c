#include "frontends/opencl/compiler/constructors.h"

#include "frontends/opencl/compiler/c_files.h"
#include "frontends/opencl/compiler/ir.h"

static bool reaches_c(LLVMValueRef function, GHashTable *seen) {
    if (!function || !g_hash_table_add(seen, function))
        return false;
    bool reaches = c_files_have(function);
    g_autoptr(GPtrArray) instructions = ir_instructions(function);
    for (guint i = 0; !reaches && i < instructions->len; i++)
        reaches = reaches_c(ir_callee(instructions->pdata[i]), seen);
    return reaches;
}

// An entry is a priority, a function and a variable.
static int compare_priorities(const void *a, const void *b) {
    unsigned long long left = LLVMConstIntGetZExtValue(LLVMGetOperand(*(LLVMValueRef *)a, 0));
    unsigned long long right = LLVMConstIntGetZExtValue(LLVMGetOperand(*(LLVMValueRef *)b, 0));
    return (left > right) - (left < right);
}

static GPtrArray *take_list(const Kernel *kernel, const char *name) {
    GPtrArray *entries = g_ptr_array_new();
    LLVMValueRef list = LLVMGetNamedGlobal(kernel->module, name);
    for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++)
        g_ptr_array_add(entries, LLVMGetOperand(LLVMGetInitializer(list), (unsigned)i));
    if (list)
        LLVMDeleteGlobal(list);
    return entries;
}

LLVMValueRef constructors_gather(Kernel *kernel, LLVMValueRef entry) {
    // A cluster's program never ends, so it has no use for destructors.
    const char *const unused[] = {"llvm.global_dtors", "llvm.used", "llvm.compiler.used"};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        g_ptr_array_unref(take_list(kernel, unused[i]));
    g_autoptr(GPtrArray) entries = take_list(kernel, "llvm.global_ctors");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!entries->len || !reaches_c(entry, seen))
        return NULL;
    g_ptr_array_sort(entries, compare_priorities);
    LLVMValueRef function = c_files_add_procedure(kernel, "tilesim_constructors", NULL, 0);
    for (guint i = 0; i < entries->len; i++)
        LLVMBuildCall2(kernel->builder, LLVMGlobalGetValueType(function),
                       LLVMGetOperand(entries->pdata[i], 1), NULL, 0, "");
    LLVMBuildRetVoid(kernel->builder);
    return function;
}
