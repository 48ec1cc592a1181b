#include "frontends/opencl/compiler/called.h"

#include "frontends/opencl/compiler/c_files.h"
#include "frontends/opencl/compiler/inlining.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/slots.h"

#define PASSED HOOK_PREFIX "passed"

// Adds the calls of the function to a list. Returns whether it has other uses.
static bool list_calls(LLVMValueRef function, GPtrArray *calls) {
    bool has_others = false;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) &&
            use == LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
            g_ptr_array_add(calls, user);
        else if (LLVMIsAConstantExpr(user) && ir_without_casts(user) != user)
            has_others |= list_calls(user, calls);
        else
            has_others = true;
    }
    return has_others;
}

static GPtrArray *remaining_functions(const Kernel *kernel) {
    GPtrArray *functions = g_ptr_array_new();
    FOR_EACH_FUNCTION(function, kernel->module) {
        g_autoptr(GPtrArray) calls = g_ptr_array_new();
        if (LLVMIsDeclaration(function) ? list_calls(function, calls)
                                        : function != kernel->steps->pdata[0])
            g_ptr_array_add(functions, function);
    }
    return functions;
}

static bool is_for_the_device(LLVMValueRef instruction) {
    if (!LLVMIsACallInst(instruction) || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return false;
    return !ir_callee(instruction) || !LLVMIsDeclaration(ir_callee(instruction));
}

bool called_exist(const Kernel *kernel) {
    g_autoptr(GPtrArray) functions = remaining_functions(kernel);
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    bool exist = functions->len;
    for (guint i = 0; i < instructions->len; i++)
        exist |= is_for_the_device(instructions->pdata[i]);
    return exist;
}

static bool check_function(Kernel *kernel, LLVMValueRef function, GError **error) {
    g_autofree char *name = c_files_source_name(function);
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    if (LLVMIsFunctionVarArg(type) && LLVMIsDeclaration(function))
        return error_set(error, STATUS_BAD_INPUT, "a pointer to '%s' is not supported", name);
    if (LLVMIsFunctionVarArg(type))
        return ir_fail(kernel, function, error,
                       "'%s' takes a variable number of arguments, which is not supported", name);
    int64_t slots = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        slots += slots_count(kernel, LLVMTypeOf(LLVMGetParam(function, i)));
    if (MAX(slots, slots_count(kernel, LLVMGetReturnType(type))) > MOST_PASSED)
        return ir_fail(kernel, function, error, "'%s' has too many arguments", name);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsABlockAddress(user))
            return ir_fail(kernel, function, error,
                           "'%s' takes the address of a label, which is not supported", name);
        if (ir_callee(user) == function && !c_files_have(function) &&
            !LLVMIsDeclaration(function) && LLVMGetCalledFunctionType(user) == type) {
            g_autofree char *plain = ir_plain_name(function);
            return ir_fail(kernel, user, error, "'%s' is recursive, which OpenCL does not allow",
                           plain);
        }
    }
    return true;
}

static bool call_through_device(Kernel *kernel, LLVMValueRef call, GError **error) {
    LLVMPositionBuilderBefore(kernel->builder, call);
    int64_t arguments = 0, results = 0;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        slots_write(kernel, LLVMGetOperand(call, i), &arguments);
    LLVMValueRef function = ir_cast(kernel, LLVMGetCalledValue(call), pass_integer_type(64));
    LLVMValueRef result = ir_call(kernel, HOOK_PREFIX "call", pass_void_type(), &function, 1);
    if (LLVMTypeOf(call) != pass_void_type())
        result = slots_read(kernel, PASSED, LLVMTypeOf(call), &results);
    if (MAX(arguments, results) > MOST_PASSED)
        return ir_fail(kernel, call, error, "the call has too many arguments");
    ir_replace(call, result);
    return true;
}

// A function that is only declared, such as one of libm's, is still called directly.
static void replace_address(LLVMValueRef function, guint step) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    list_calls(function, calls);
    LLVMValueRef address = ir_int64((int64_t)function_pointer(step));
    LLVMReplaceAllUsesWith(function, LLVMConstIntToPtr(address, LLVMTypeOf(function)));
    for (guint i = 0; i < calls->len; i++) {
        LLVMValueRef call = calls->pdata[i];
        LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                       LLVMConstPointerCast(function, LLVMTypeOf(LLVMGetCalledValue(call))));
    }
}

static void add_step(Kernel *kernel, LLVMValueRef function) {
    replace_address(function, kernel->steps->len);
    slots_add_step(kernel);
    unsigned count = LLVMCountParams(function);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    int64_t slot = 0;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = slots_read(kernel, PASSED, LLVMTypeOf(LLVMGetParam(function, i)), &slot);
    LLVMValueRef result = LLVMBuildCall2(kernel->builder, LLVMGlobalGetValueType(function),
                                         function, arguments, count, "");
    if (LLVMTypeOf(result) != pass_void_type())
        slots_write(kernel, result, &(int64_t){0});
    LLVMBuildRet(kernel->builder, ir_int64(0));
    if (LLVMIsDeclaration(function))
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    inlining_set(function, true);
    // So that one that calls setjmp is inlined too, and then refused for that.
    ir_add_function_attribute(function, "returns_twice");
}

bool called_become_steps(Kernel *kernel, LLVMValueRef constructors, GError **error) {
    g_autoptr(GPtrArray) functions = remaining_functions(kernel);
    for (guint i = 0; i < functions->len; i++)
        if (!check_function(kernel, functions->pdata[i], error))
            return false;
    FOR_EACH_FUNCTION(function, kernel->module) {
        g_autoptr(GPtrArray) instructions = ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            if (is_for_the_device(instructions->pdata[i]) &&
                !call_through_device(kernel, instructions->pdata[i], error))
                return false;
    }
    for (guint i = 0; i < functions->len; i++) {
        if (functions->pdata[i] == constructors)
            kernel->native.constructors = (int)kernel->steps->len;
        add_step(kernel, functions->pdata[i]);
    }
    return true;
}

// A variable of its own stands for the array, so that it is an object with a name.
static void place_array(const Kernel *kernel, LLVMValueRef array) {
    LLVMTypeRef word = pass_integer_type(64);
    LLVMValueRef object = LLVMAddGlobal(kernel->module, word, "variable-length array");
    LLVMSetInitializer(object, ir_int64(0));
    LLVMSetSection(object, SECTION_OF_BLOCKS);
    LLVMPositionBuilderBefore(kernel->builder, array);
    LLVMValueRef arguments[] = {
        ir_cast(kernel, object, word), ir_cast(kernel, LLVMGetOperand(array, 0), word),
        ir_int64((int64_t)LLVMABISizeOfType(kernel->layout, LLVMGetAllocatedType(array)))};
    LLVMValueRef start = ir_call(kernel, HOOK_PREFIX "array", pass_pointer_type(), arguments, 3);
    ir_add_attribute(ir_callee(start), LLVMAttributeReturnIndex, "noalias");
    ir_replace(array, ir_cast(kernel, start, LLVMTypeOf(array)));
}

static void place_arrays_in(const Kernel *kernel, LLVMValueRef step) {
    LLVMTypeRef word = pass_integer_type(64);
    g_autoptr(GPtrArray) instructions = ir_instructions(step);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef at = instructions->pdata[i];
        LLVMPositionBuilderBefore(kernel->builder, at);
        if (LLVMIsAAllocaInst(at) &&
            (!LLVMIsAConstantInt(LLVMGetOperand(at, 0)) ||
             LLVMGetInstructionParent(at) != LLVMGetEntryBasicBlock(step))) {
            place_array(kernel, at);
        } else if (g_str_has_prefix(ir_callee_name(at), "llvm.stacksave")) {
            LLVMValueRef top = ir_call(kernel, HOOK_PREFIX "stack_top", word, NULL, 0);
            ir_replace(at, ir_cast(kernel, top, LLVMTypeOf(at)));
        } else if (g_str_has_prefix(ir_callee_name(at), "llvm.stackrestore")) {
            LLVMValueRef top = ir_cast(kernel, LLVMGetOperand(at, 0), word);
            ir_replace(at, ir_call(kernel, HOOK_PREFIX "stack_restore", pass_void_type(), &top, 1));
        }
    }
}

void called_place_arrays(const Kernel *kernel) {
    for (guint i = 1; i < kernel->steps->len; i++)
        place_arrays_in(kernel, kernel->steps->pdata[i]);
}
