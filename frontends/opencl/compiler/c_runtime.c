#include "frontends/opencl/compiler/c_runtime.h"

#include "frontends/opencl/compiler/c_atomics.h"
#include "frontends/opencl/compiler/c_files.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/slots.h"

#include <string.h>

// ---- Parallel regions ----

// Clang makes a region a function of two thread numbers, which only its own runtime reads, and of
// the variables that it uses. This is one of a struct of those variables.
static LLVMValueRef add_region_of_struct(const Kernel *kernel, LLVMValueRef region,
                                         LLVMTypeRef variables) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef function =
        c_files_add_procedure(kernel, "tilesim_region", (LLVMTypeRef[]){pass_pointer_type()}, 1);
    LLVMValueRef shared = ir_cast(kernel, LLVMGetParam(function, 0), LLVMPointerType(variables, 0));
    unsigned count = LLVMCountParams(region);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    arguments[0] = arguments[1] = LLVMBuildAlloca(builder, pass_integer_type(32), "thread");
    LLVMBuildStore(builder, LLVMConstNull(pass_integer_type(32)), arguments[0]);
    for (unsigned i = 2; i < count; i++)
        arguments[i] =
            LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(region, i)),
                           LLVMBuildStructGEP2(builder, variables, shared, i - 2, ""), "");
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(region), region, arguments, count, "");
    LLVMBuildRetVoid(builder);
    return function;
}

// __kmpc_fork_call(place, count, region, variables...)
static void lower_fork(const Kernel *kernel, LLVMValueRef call) {
    enum { REGION = 2, FIRST_VARIABLE = 3 };
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef region = LLVMIsAFunction(ir_without_casts(LLVMGetOperand(call, REGION)));
    unsigned count = LLVMGetNumArgOperands(call) - FIRST_VARIABLE;
    if (!region || LLVMCountParams(region) != count + 2)
        return;
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 2);
    LLVMGetParamTypes(LLVMGlobalGetValueType(region), types);
    LLVMTypeRef variables = LLVMStructTypeInContext(pass_context(), types + 2, count, false);
    LLVMValueRef function = add_region_of_struct(kernel, region, variables);

    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef shared = slots_new_variable(kernel, variables, "shared");
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder,
                       ir_cast(kernel, LLVMGetOperand(call, FIRST_VARIABLE + i), types[i + 2]),
                       LLVMBuildStructGEP2(builder, variables, shared, i, ""));
    LLVMValueRef arguments[] = {ir_cast(kernel, function, pass_pointer_type()),
                                ir_cast(kernel, shared, pass_pointer_type())};
    ir_replace(call, ir_call(kernel, "tilesim_parallel", pass_void_type(), arguments, 2));
}

// ---- Other calls ----

// Standard output and standard error are the only streams, and are one.
static void lower_fprintf(const Kernel *kernel, LLVMValueRef call) {
    LLVMTypeRef type =
        LLVMFunctionType(LLVMTypeOf(call), (LLVMTypeRef[]){pass_pointer_type()}, 1, true);
    LLVMValueRef print = LLVMGetNamedFunction(kernel->module, "printf");
    print = print ? print : LLVMAddFunction(kernel->module, "printf", type);
    unsigned count = LLVMGetNumArgOperands(call) - 1;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i + 1);
    ir_replace(call, LLVMBuildCall2(kernel->builder, type,
                                    LLVMConstPointerCast(print, LLVMPointerType(type, 0)),
                                    arguments, count, ""));
}

// asm volatile("" ::: "memory"), which only stops the compiler from moving accesses.
static bool is_compiler_barrier(LLVMValueRef call) {
    if (!LLVMIsACallInst(call) || !LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
        LLVMGetNumArgOperands(call) || LLVMTypeOf(call) != pass_void_type())
        return false;
    char *text = LLVMPrintValueToString(LLVMGetCalledValue(call));
    bool is_empty = strstr(text, " \"\", ");
    LLVMDisposeMessage(text);
    return is_empty;
}

static void lower(Kernel *kernel, LLVMValueRef instruction) {
    const char *name = ir_callee_name(instruction);
    LLVMPositionBuilderBefore(kernel->builder, instruction);
    if (g_str_equal(name, "__kmpc_fork_call"))
        lower_fork(kernel, instruction);
    else if (g_str_equal(name, "fprintf") && LLVMIsDeclaration(ir_callee(instruction)) &&
             LLVMGetNumArgOperands(instruction) > 1)
        lower_fprintf(kernel, instruction);
    else if (ir_opcode(instruction) == LLVMFence || is_compiler_barrier(instruction))
        ir_replace(instruction, ir_call(kernel, HOOK_PREFIX "fence", pass_void_type(), NULL, 0));
    else if (g_str_has_prefix(name, "llvm.invariant.start") ||
             g_str_has_prefix(name, "llvm.prefetch"))
        ir_replace(instruction,
                   LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
    else
        c_atomics_lower(kernel, instruction);
}

void c_runtime_call(Kernel *kernel) {
    FOR_EACH_FUNCTION(function, kernel->module) {
        if (!c_files_have(function))
            continue;
        c_files_note_linkage(kernel, function);
        g_autoptr(GPtrArray) instructions = ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            lower(kernel, instructions->pdata[i]);
    }
}
