// Joins the user's C, the built-ins and the inline runtime to the kernel, all as code for the host.
#include "frontends/opencl/compiler/ir.h"
#include "frontends/toolchain/embed.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>

EMBED(library_bitcode, GENERATED_PATH "/opencl_library.bc");
EMBED(inline_bitcode, GENERATED_PATH "/opencl_inline.bc");

// Only the functions that are called get read, and linked.
static LLVMModuleRef open_library(const char *start, const char *end) {
    LLVMModuleRef library;
    LLVMGetBitcodeModuleInContext2(
        pass_context(),
        LLVMCreateMemoryBufferWithMemoryRange(start, (size_t)(end - start), "library", false),
        &library);
    FOR_EACH_FUNCTION(function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    return library;
}

static void keep_message(LLVMDiagnosticInfoRef diagnostic, void *error) {
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError && !*(GError **)error)
        error_set(error, STATUS_BAD_INPUT, "%s", LLVMGetDiagInfoDescription(diagnostic));
}

static bool join(Kernel *kernel, LLVMModuleRef other, GError **error) {
    LLVMContextSetDiagnosticHandler(pass_context(), keep_message, error);
    return other && !LLVMLinkModules2(kernel->module, other);
}

static bool is_scalar_address_or_integer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
           LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

static bool can_pass(LLVMTypeRef from, LLVMTypeRef to) {
    return from == to ||
           (LLVMGetTypeKind(from) == LLVMGetTypeKind(to) && is_scalar_address_or_integer(from));
}

// C has no address spaces, so its functions' types differ from their declarations in OpenCL C.
static bool match_call(Kernel *kernel, LLVMValueRef call, LLVMValueRef callee, GError **error) {
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    unsigned count = LLVMCountParams(callee);
    bool fits =
        count == LLVMGetNumArgOperands(call) && can_pass(LLVMGetReturnType(type), LLVMTypeOf(call));
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    LLVMPositionBuilderBefore(kernel->builder, call);
    for (unsigned i = 0; fits && i < count; i++) {
        LLVMTypeRef wanted = LLVMTypeOf(LLVMGetParam(callee, i));
        if ((fits = can_pass(LLVMTypeOf(LLVMGetOperand(call, i)), wanted)))
            arguments[i] = ir_cast(kernel, LLVMGetOperand(call, i), wanted);
    }
    if (!fits)
        return ir_fail(
            kernel, call, error,
            "the C function '%s' differs from its declaration; only numbers and pointers "
            "can be passed to C",
            ir_name(callee));
    LLVMValueRef result = LLVMBuildCall2(kernel->builder, type, callee, arguments, count, "");
    ir_replace(call, ir_cast(kernel, result, LLVMTypeOf(call)));
    return true;
}

static bool prepare_calls(Kernel *kernel, LLVMValueRef function, GError **error) {
    g_autoptr(GPtrArray) instructions = ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i], callee = ir_callee(call);
        if (!callee)
            continue;
        LLVMSetInstructionCallConv(call, LLVMCCallConv);
        ir_remove_attribute(call, "noinline");
        ir_remove_attribute(call, "convergent");
        if (g_str_has_prefix(ir_name(callee), "llvm.dbg."))
            LLVMInstructionEraseFromParent(call);
        else if (!LLVMIsDeclaration(callee) &&
                 LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee) &&
                 !match_call(kernel, call, callee, error))
            return false;
    }
    return true;
}

static bool prepare_to_inline(Kernel *kernel, GError **error) {
    FOR_EACH_FUNCTION(function, kernel->module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        if (!g_str_equal(ir_name(function), HOOK_PREFIX "sync"))
            ir_remove_attribute(function, "convergent");
        if (LLVMIsDeclaration(function) || g_ptr_array_find(kernel->steps, function, NULL))
            continue;
        ir_remove_attribute(function, "optnone");
        ir_remove_attribute(function, "noinline");
        ir_add_attribute(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "alwaysinline");
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    FOR_EACH_FUNCTION(function, kernel->module)
        if (!prepare_calls(kernel, function, error))
            return false;
    return true;
}

bool link_all(Kernel *kernel, char *const *paths, GError **error) {
    LLVMModuleRef host = open_library(inline_bitcode, inline_bitcode_end);
    LLVMSetTarget(kernel->module, LLVMGetTarget(host));
    LLVMSetDataLayout(kernel->module, LLVMGetDataLayoutStr(host));
    kernel->layout = LLVMGetModuleDataLayout(kernel->module);
    for (; *paths; paths++) {
        kernel->has_c = true;
        if (!join(kernel, pass_read_module(*paths, error), error))
            return false;
    }
    if (!join(kernel, open_library(library_bitcode, library_bitcode_end), error))
        return false;
    conversions_define(kernel);
    for (LLVMValueRef global = LLVMGetFirstGlobal(kernel->module); global;
         global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && !g_str_has_prefix(ir_name(global), "llvm."))
            LLVMSetLinkage(global, LLVMInternalLinkage);
    return prepare_to_inline(kernel, error);
}

bool link_runtime(Kernel *kernel, GError **error) {
    LLVMStripModuleDebugInfo(kernel->module);
    return join(kernel, open_library(inline_bitcode, inline_bitcode_end), error) &&
           prepare_to_inline(kernel, error);
}
