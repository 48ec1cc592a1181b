// Wraps the kernel, and each body of a parallel_for, in a step, and inlines all that they call.
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/relaxed.h"
#include "frontends/opencl/compiler/shields.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef read_slot(const Kernel *kernel, int64_t slot) {
    return ir_call(kernel, HOOK_PREFIX "argument", pass_integer_type(64),
                   (LLVMValueRef[]){ir_int64(slot)}, 1);
}

// Each argument takes whole slots of 64 bits.
static LLVMValueRef read_argument(const Kernel *kernel, LLVMValueRef function, unsigned index,
                                  int64_t *slot) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, index));
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
        function, index + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    if (!by_value && LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return ir_cast(kernel, read_slot(kernel, (*slot)++), type);
    LLVMTypeRef value_type = by_value ? LLVMGetTypeAttributeValue(by_value) : type;
    unsigned count = (unsigned)(LLVMABISizeOfType(kernel->layout, value_type) + 7) / 8;
    LLVMTypeRef slots_type = LLVMArrayType(pass_integer_type(64), count);
    LLVMValueRef slots =
        LLVMBuildAlloca(builder, slots_type, ir_name(LLVMGetParam(function, index)));
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, read_slot(kernel, (*slot)++),
                       LLVMBuildGEP2(builder, slots_type, slots,
                                     (LLVMValueRef[]){ir_int64(0), ir_int64(i)}, 2, ""));
    LLVMValueRef pointer = ir_cast(kernel, slots, LLVMPointerType(value_type, 0));
    return by_value ? pointer : LLVMBuildLoad2(builder, type, pointer, "");
}

// Returns the number of slots. `described` may be NULL.
static int64_t add_step(Kernel *kernel, LLVMValueRef body, json_t *described) {
    LLVMTypeRef pointer = LLVMPointerType(pass_integer_type(8), 0);
    LLVMTypeRef type = LLVMFunctionType(
        pass_integer_type(64), (LLVMTypeRef[]){pointer, pointer, pass_integer_type(64)}, 3, false);
    g_autofree char *name = g_strdup_printf("tilesim_step_%u", kernel->steps->len);
    LLVMValueRef step = LLVMAddFunction(kernel->module, name, type);
    ir_add_function_attribute(step, "null_pointer_is_valid");
    // Or else a printf might become a puts.
    LLVMAddTargetDependentFunctionAttr(step, "no-builtins", "");
    g_ptr_array_add(kernel->steps, step);
    g_ptr_array_add(kernel->bodies, body);
    LLVMSetCurrentDebugLocation2(kernel->builder, NULL);
    LLVMPositionBuilderAtEnd(kernel->builder, pass_append_block(step));
    unsigned count = LLVMCountParams(body);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    int64_t slot = 0;
    for (unsigned i = 0; i < count; i++) {
        json_object_set_new(json_array_get(described, i), "slot", json_integer(slot));
        arguments[i] = read_argument(kernel, body, i, &slot);
    }
    LLVMBuildCall2(kernel->builder, LLVMGlobalGetValueType(body), body, arguments, count, "");
    LLVMBuildRet(kernel->builder, ir_int64(0));
    return slot;
}

// The prelude passes it through an integer, and only some clangs fold that away.
static LLVMValueRef function_behind(LLVMValueRef pointer) {
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    ir_add_origins(pointer, origins);
    g_autoptr(GList) list = g_hash_table_get_keys(origins);
    return list && !list->next ? LLVMIsAFunction(list->data) : NULL;
}

// Puts the number of its step in place of the function that each parallel_for is given.
static bool add_bodies(Kernel *kernel, GError **error) {
    g_autoptr(GPtrArray) instructions = ir_instructions(kernel->steps->pdata[0]);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i];
        if (!g_str_equal(ir_callee_name(call), HOOK_PREFIX "fork"))
            continue;
        LLVMValueRef operand = LLVMGetOperand(call, 1), body = function_behind(operand);
        if (!body || LLVMIsDeclaration(body) || LLVMCountParams(body) != 2)
            return ir_fail(kernel, call, error,
                           "parallel_for must name a function of (long index, void *context)");
        guint number = kernel->steps->len;
        if (!g_ptr_array_find(kernel->bodies, body, &number))
            add_step(kernel, body, NULL);
        LLVMSetOperand(call, 1, LLVMConstIntToPtr(ir_int64(number), LLVMTypeOf(operand)));
    }
    return true;
}

// The user's own functions, which have debug information, may have such names too.
static bool is_relaxed_builtin(LLVMValueRef function) {
    g_autofree char *name = ir_plain_name(function);
    return !LLVMIsDeclaration(function) && !LLVMGetSubprogram(function) &&
           g_regex_match_simple("^(native|half|fast)_", name, 0, 0);
}

static void set_inlining(LLVMValueRef function, bool is_inlined) {
    ir_remove_attribute(function, is_inlined ? "noinline" : "alwaysinline");
    ir_add_function_attribute(function, is_inlined ? "alwaysinline" : "noinline");
}

// Inlining hands a parameter's `restrict` on to the accesses that it can see are made through it.
// So each function first has its own calls inlined, and its variables put in registers.
static bool inline_from_the_leaves(Kernel *kernel, GError **error) {
    return pass_optimise(
        kernel->module, "globaldce,cgscc(inline,function(mem2reg)),always-inline,globaldce", error);
}

// The relaxed built-ins call the exact ones, so they are inlined only once those are marked.
static bool inline_all(Kernel *kernel, GError **error) {
    FOR_EACH_FUNCTION(function, kernel->module)
        if (is_relaxed_builtin(function))
            set_inlining(function, false);
    if (!inline_from_the_leaves(kernel, error))
        return false;
    FOR_EACH_FUNCTION(function, kernel->module) {
        bool is_relaxed = is_relaxed_builtin(function);
        relaxed_hide_all(kernel, function, is_relaxed ? RELAXES_ALL : kernel->opencl_relaxation);
        if (is_relaxed)
            set_inlining(function, true);
    }
    return inline_from_the_leaves(kernel, error);
}

static bool split_variables(Kernel *kernel, GError **error) {
    shields_keep_overrun_arrays(kernel);
    return pass_optimise(kernel->module, "function(sroa)", error);
}

bool flatten(Kernel *kernel, LLVMValueRef entry, GError **error) {
    int64_t slots = add_step(kernel, entry, json_object_get(kernel->summary, "arguments"));
    if (!inline_all(kernel, error) || !split_variables(kernel, error) ||
        !add_bodies(kernel, error) || !inline_from_the_leaves(kernel, error) ||
        !split_variables(kernel, error))
        return false;
    json_object_update_new(kernel->summary, json_pack("{sI si}", "slots", (json_int_t)slots,
                                                      "steps", kernel->steps->len));
    return true;
}
