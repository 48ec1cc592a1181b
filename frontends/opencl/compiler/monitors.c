// PAPI's events count loads and stores. Only a kernel that reads them pays the host's time for
// that.
#include "frontends/opencl/compiler/ir.h"

void monitors_add(Kernel *kernel) {
    if (!LLVMGetNamedFunction(kernel->module, "opencl_papi_read"))
        return;
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i];
        if (!g_str_equal(ir_callee_name(call), "opencl_direct") &&
            !g_str_equal(ir_callee_name(call), "opencl_access"))
            continue;
        // The core, the site and the pointer.
        LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                                    LLVMGetOperand(call, 2)};
        LLVMPositionBuilderBefore(kernel->builder, LLVMGetNextInstruction(call));
        ir_call(kernel, "opencl_papi_count", pass_void_type(), arguments, G_N_ELEMENTS(arguments));
    }
}
