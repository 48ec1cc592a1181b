// What a kernel may call, and which of its buffers it may write.
#include "frontends/opencl/compiler/functions.h"
#include "frontends/opencl/compiler/ir.h"

#include <string.h>

static bool check_call(Kernel *kernel, LLVMValueRef call, GError **error) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee)
        return ir_fail(kernel, call, error,
                       "calls through a pointer, and assembly code, are not supported");
    g_autofree char *name = ir_plain_name(callee);
    if (!LLVMIsDeclaration(callee))
        return ir_fail(kernel, call, error, "'%s' is recursive, which OpenCL does not allow", name);
    if (g_regex_match_simple("^(omp_|__kmpc_|pthread_|thrd_)", name, 0, 0))
        return ir_fail(kernel, call, error, "%s is not supported ('%s'): use parallel_for",
                       strstr(name, "thr") && !strstr(name, "mp") ? "Pthreads" : "OpenMP", name);
    if (g_str_equal(name, HOOK_PREFIX "fork") && !LLVMIsAConstantExpr(LLVMGetOperand(call, 1)))
        return ir_fail(kernel, call, error, "a parallel_for cannot be inside another");
    if (g_str_equal(name, HOOK_PREFIX "sync") &&
        LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)) != kernel->steps->pdata[0])
        return ir_fail(kernel, call, error,
                       "the body of a parallel_for cannot use barriers or a "
                       "work-group's copies (use those of a work-item)");
    if (LLVMGetIntrinsicID(callee) || g_str_has_prefix(name, HOOK_PREFIX) ||
        g_str_equal(name, "printf") || function_is_trap(name) || function_is_library(name))
        return true;
    return ir_fail(kernel, call, error,
                   g_str_has_prefix(ir_name(callee), "_Z") || strstr(name, "sampler")
                       ? "the built-in '%s' is not supported"
                       : "'%s' is not defined: it is no built-in, and in no file of problem.link",
                   name);
}

// The operand that an instruction writes through, or NULL.
static LLVMValueRef written_pointer(LLVMValueRef instruction) {
    const char *name = ir_callee_name(instruction);
    if (LLVMIsAStoreInst(instruction) || g_str_equal(name, HOOK_PREFIX "atomic"))
        return LLVMGetOperand(instruction, 1);
    return LLVMIsAMemIntrinsic(instruction) || g_str_equal(name, HOOK_PREFIX "copy")
               ? LLVMGetOperand(instruction, 0)
               : NULL;
}

// If a pointer cannot be followed back to its argument, any may be written.
static void note_written(const Kernel *kernel, GHashTable *origins) {
    size_t i;
    json_t *argument;
    json_array_foreach(json_object_get(kernel->summary, "arguments"), i, argument) {
        json_int_t slot = json_integer_value(json_object_get(argument, "slot"));
        bool is_written = kernel->steps->len > 1;
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, origins);
        for (void *origin; g_hash_table_iter_next(&iterator, &origin, NULL);)
            is_written |= g_str_equal(ir_callee_name(origin), HOOK_PREFIX "argument")
                              ? LLVMConstIntGetSExtValue(LLVMGetOperand(origin, 0)) == slot
                              : !LLVMIsAAllocaInst(origin) && !LLVMIsAConstant(origin);
        json_object_set_new(argument, "is_written", json_boolean(is_written));
    }
}

bool calls_check(Kernel *kernel, GError **error) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        LLVMOpcode opcode = ir_opcode(instruction);
        if (opcode == LLVMCall && !check_call(kernel, instruction, error))
            return false;
        if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
            return ir_fail(kernel, instruction, error,
                           "C's atomics are not supported: call OpenCL's from a function in the "
                           ".cl file");
        if (opcode == LLVMAlloca && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
            return ir_fail(kernel, instruction, error, "an array's size must be a constant");
        if (written_pointer(instruction))
            ir_add_origins(written_pointer(instruction), origins);
    }
    note_written(kernel, origins);
    return true;
}
