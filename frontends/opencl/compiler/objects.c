// Gives each array and variable in memory a number, which takes the place of its address.
#include "frontends/opencl/compiler/ir.h"

#include <string.h>

enum { MOST_OBJECTS = 4000 };

// The compiler names a kernel's variable "kernel.name", and a private one "name.suffix".
static void number(const Kernel *kernel, LLVMValueRef value, AddressSpace space, int64_t bytes,
                   guint step) {
    json_t *objects = json_object_get(kernel->summary, "objects");
    const char *name = ir_name(value), *dot = strchr(name, '.');
    if (space != SPACE_PRIVATE && dot && g_ascii_isalpha(dot[1]))
        name = dot + 1;
    json_array_append_new(objects,
                          json_pack("{ss% si sI si}", "name", name, strcspn(name, "."), "space",
                                    space, "bytes", (json_int_t)bytes, "step", step));
    LLVMValueRef pointer = ir_int64((int64_t)json_array_size(objects) << OFFSET_BITS);
    LLVMReplaceAllUsesWith(value, LLVMConstIntToPtr(pointer, LLVMTypeOf(value)));
}

static bool number_globals(const Kernel *kernel, GError **error) {
    for (LLVMValueRef global = LLVMGetFirstGlobal(kernel->module); global;
         global = LLVMGetNextGlobal(global)) {
        if (!LLVMGetFirstUse(global))
            continue;
        if (LLVMIsDeclaration(global))
            return error_set(error, STATUS_BAD_INPUT, "the variable '%s' is not defined",
                             ir_name(global));
        bool is_local = LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_LOCAL;
        g_autofree char *symbol = g_strdup_printf(
            "tilesim_data_%zu", json_array_size(json_object_get(kernel->summary, "objects")));
        number(kernel, global,
               is_local                       ? SPACE_LOCAL
               : LLVMIsGlobalConstant(global) ? SPACE_CONSTANT
                                              : SPACE_GLOBAL,
               (int64_t)LLVMABISizeOfType(kernel->layout, LLVMGlobalGetValueType(global)), 0);
        if (!is_local) {
            LLVMSetValueName2(global, symbol, strlen(symbol));
            LLVMSetLinkage(global, LLVMExternalLinkage);
        }
    }
    return true;
}

bool objects_number(Kernel *kernel, GError **error) {
    if (!number_globals(kernel, error))
        return false;
    for (guint step = 0; step < kernel->steps->len; step++) {
        g_autoptr(GPtrArray) instructions = ir_instructions(kernel->steps->pdata[step]);
        for (guint i = 0; i < instructions->len; i++) {
            LLVMValueRef array = LLVMIsAAllocaInst(instructions->pdata[i]);
            if (!array)
                continue;
            number(kernel, array, SPACE_PRIVATE,
                   (int64_t)LLVMABISizeOfType(kernel->layout, LLVMGetAllocatedType(array)) *
                       LLVMConstIntGetSExtValue(LLVMGetOperand(array, 0)),
                   step);
            LLVMInstructionEraseFromParent(array);
        }
    }
    return json_array_size(json_object_get(kernel->summary, "objects")) <= MOST_OBJECTS ||
           error_set(error, STATUS_BAD_INPUT, "the kernel is past the limit of %d arrays",
                     MOST_OBJECTS);
}
