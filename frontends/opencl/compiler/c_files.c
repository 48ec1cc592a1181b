#include "frontends/opencl/compiler/c_files.h"

#include "frontends/opencl/compiler/c_atomics.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/slots.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char C_ATTRIBUTE[] = "tilesim-c";

void c_files_mark(LLVMValueRef function) {
    LLVMAddTargetDependentFunctionAttr(function, C_ATTRIBUTE, "");
}

bool c_files_have(LLVMValueRef function) {
    return LLVMGetStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                         C_ATTRIBUTE, (unsigned)strlen(C_ATTRIBUTE));
}

char *c_files_source_name(LLVMValueRef value) {
    const char *name = ir_name(value);
    char *plain = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    return plain ? plain : g_strdup(name);
}

static LLVMTypeRef byte_pointer(void) {
    return LLVMPointerType(pass_integer_type(8), 0);
}

// The builder is left in it.
static LLVMValueRef add_procedure(const Kernel *kernel, const char *name, LLVMTypeRef *parameters,
                                  unsigned count) {
    LLVMValueRef function = LLVMAddFunction(
        kernel->module, name, LLVMFunctionType(pass_void_type(), parameters, count, false));
    c_files_mark(function);
    LLVMSetCurrentDebugLocation2(kernel->builder, NULL);
    LLVMPositionBuilderAtEnd(kernel->builder, pass_append_block(function));
    return function;
}

// ---- Parallel regions ----

// Clang makes a region a function of two thread numbers, which only its own runtime reads, and of
// the variables that it uses. This is one of a struct of those variables.
static LLVMValueRef add_region_of_struct(const Kernel *kernel, LLVMValueRef region,
                                         LLVMTypeRef variables) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef function =
        add_procedure(kernel, "tilesim_region", (LLVMTypeRef[]){byte_pointer()}, 1);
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
    LLVMValueRef arguments[] = {ir_cast(kernel, function, byte_pointer()),
                                ir_cast(kernel, shared, byte_pointer())};
    ir_replace(call, ir_call(kernel, "tilesim_parallel", pass_void_type(), arguments, 2));
}

// ---- Other calls ----

// Standard output and standard error are the only streams, and are one.
static void lower_fprintf(const Kernel *kernel, LLVMValueRef call) {
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), (LLVMTypeRef[]){byte_pointer()}, 1, true);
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

void c_files_call_runtime(Kernel *kernel) {
    FOR_EACH_FUNCTION(function, kernel->module) {
        g_autoptr(GPtrArray) instructions = ir_instructions(function);
        for (guint i = 0; c_files_have(function) && i < instructions->len; i++)
            lower(kernel, instructions->pdata[i]);
    }
}

// ---- Variables ----

static bool is_in_thread_variable(LLVMValueRef constant) {
    if (!LLVMIsAGlobalVariable(constant) && !LLVMIsAConstantExpr(constant))
        return false;
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    ir_add_origins(constant, origins);
    g_autoptr(GList) list = g_hash_table_get_keys(origins);
    return !list->next && LLVMIsAGlobalVariable(list->data) && LLVMIsThreadLocal(list->data);
}

static void use_own_variables(const Kernel *kernel, LLVMValueRef function) {
    g_autoptr(GPtrArray) instructions = ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef user = instructions->pdata[i];
        for (unsigned k = 0; k < (unsigned)LLVMGetNumOperands(user); k++) {
            LLVMValueRef address = LLVMGetOperand(user, k);
            if (!address || !is_in_thread_variable(address))
                continue;
            LLVMPositionBuilderBefore(
                kernel->builder, LLVMIsAPHINode(user)
                                     ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function))
                                     : user);
            LLVMValueRef own =
                ir_call_pure(kernel, HOOK_PREFIX "own", pass_integer_type(64),
                             (LLVMValueRef[]){ir_cast(kernel, address, pass_integer_type(64))}, 1);
            LLVMSetOperand(user, k, ir_cast(kernel, own, LLVMTypeOf(address)));
        }
        if (g_str_has_prefix(ir_callee_name(user), "llvm.threadlocal.address"))
            ir_replace(user, LLVMGetOperand(user, 0));
    }
}

// The std::type_info of a type whose own is in C++'s library: no methods, and its name.
static void define_type_info(const Kernel *kernel, LLVMValueRef declared) {
    const char *name = ir_name(declared) + strlen("_ZTI");
    LLVMValueRef text =
        LLVMConstStringInContext(pass_context(), name, (unsigned)strlen(name), false);
    LLVMValueRef stored = LLVMAddGlobal(kernel->module, LLVMTypeOf(text), "type_name");
    LLVMValueRef fields = LLVMConstStructInContext(
        pass_context(), (LLVMValueRef[]){LLVMConstNull(byte_pointer()), stored}, 2, false);
    LLVMValueRef info = LLVMAddGlobal(kernel->module, LLVMTypeOf(fields), "type_info");
    LLVMSetInitializer(stored, text);
    LLVMSetInitializer(info, fields);
    LLVMSetGlobalConstant(stored, true);
    LLVMSetGlobalConstant(info, true);
    LLVMReplaceAllUsesWith(declared, LLVMConstPointerCast(info, LLVMTypeOf(declared)));
}

void c_files_place_variables(Kernel *kernel) {
    FOR_EACH_FUNCTION(function, kernel->module)
        if (c_files_have(function))
            use_own_variables(kernel, function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(kernel->module); global;
         global = LLVMGetNextGlobal(global)) {
        if (LLVMIsThreadLocal(global))
            LLVMSetSection(global, SECTION_OF_THREAD);
        LLVMSetThreadLocal(global, false);
        if (LLVMIsDeclaration(global) && g_str_has_prefix(ir_name(global), "_ZTI"))
            define_type_info(kernel, global);
    }
}

// ---- Constructors ----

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

LLVMValueRef c_files_gather_constructors(Kernel *kernel, LLVMValueRef entry) {
    // A cluster's program never ends, so it has no use for destructors.
    const char *const unused[] = {"llvm.global_dtors", "llvm.used", "llvm.compiler.used"};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        g_ptr_array_unref(take_list(kernel, unused[i]));
    g_autoptr(GPtrArray) entries = take_list(kernel, "llvm.global_ctors");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!entries->len || !reaches_c(entry, seen))
        return NULL;
    g_ptr_array_sort(entries, compare_priorities);
    LLVMValueRef function = add_procedure(kernel, "tilesim_constructors", NULL, 0);
    for (guint i = 0; i < entries->len; i++)
        LLVMBuildCall2(kernel->builder, LLVMGlobalGetValueType(function),
                       LLVMGetOperand(entries->pdata[i], 1), NULL, 0, "");
    LLVMBuildRetVoid(kernel->builder);
    return function;
}
