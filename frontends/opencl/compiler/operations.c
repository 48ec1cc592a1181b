#include "frontends/opencl/compiler/operations.h"

#include "frontends/opencl/compiler/ir.h"

enum { FREE = -1 };

#define SLOW_FUNCTIONS                                                                             \
    "a?(sin|cos|tan)h?|atan2|cbrt|erfc?|exp(2|10|m1)?|[lt]gamma|log(2|10|1p)?|fmod|hypot|powi?|"   \
    "remainder"
#define QUICK_FUNCTIONS                                                                            \
    "ldexp|i?logb|fabs|floor|ceil|trunc|l?l?(rint|round)|nearbyint|copysign|fmin|fmax|minnum|"     \
    "maxnum"

// Whether it is one of these, in C's spelling or in LLVM's.
static bool is_among(const char *name, const char *choices) {
    g_autofree char *pattern = g_strdup_printf("^(llvm\\.)?(%s)(f?$|\\.)", choices);
    return g_regex_match_simple(pattern, name, 0, 0);
}

bool operations_is_library(const char *name) {
    return is_among(name, SLOW_FUNCTIONS "|" QUICK_FUNCTIONS "|sqrt|fma|l?abs");
}

bool operations_is_trap(const char *name) {
    return *name && is_among(name, "trap|abort|exit|__assert_fail");
}

GHashTable *operations_on_data(const GPtrArray *instructions) {
    GHashTable *set = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < instructions->len; i++)
        if (LLVMIsALoadInst(instructions->pdata[i]) ||
            ir_is_real(LLVMTypeOf(instructions->pdata[i])))
            g_ptr_array_add(pending, instructions->pdata[i]);
    while (pending->len) {
        LLVMValueRef value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        if (g_hash_table_add(set, value))
            for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
                g_ptr_array_add(pending, LLVMGetUser(use));
    }
    return set;
}

void operations_add(Kernel *kernel, json_t *list, LLVMValueRef instruction, Operation operation,
                    LLVMTypeRef type) {
    json_array_append_new(
        list, json_pack("[I i i I]", (json_int_t)ir_line(kernel, instruction), operation,
                        ir_elements(type),
                        (json_int_t)LLVMSizeOfTypeInBits(kernel->layout, ir_scalar(type))));
}

static int of_call(LLVMValueRef call, int integer) {
    const char *name = ir_callee_name(call);
    if (g_str_has_prefix(name, HOOK_PREFIX) ||
        LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
        return FREE;
    return is_among(name, "fma|fmuladd")     ? OPERATION_FUSED
           : is_among(name, "sqrt")          ? OPERATION_ROOT
           : is_among(name, SLOW_FUNCTIONS)  ? OPERATION_LIBRARY
           : is_among(name, QUICK_FUNCTIONS) ? OPERATION_REAL
                                             : integer;
}

// An address is a register plus one scaled index, for nothing.
static bool has_two_indices(LLVMValueRef address) {
    int count = 0;
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
        count += !LLVMIsAConstant(LLVMGetOperand(address, (unsigned)i));
    return count > 1 || (count && LLVMIsAGetElementPtrInst(LLVMGetOperand(address, 0)));
}

static int operation_of(LLVMValueRef instruction, int integer) {
    switch (ir_opcode(instruction)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFCmp:
        return OPERATION_REAL;
    case LLVMFDiv:
        return OPERATION_DIVIDE;
    case LLVMFRem:
        return OPERATION_LIBRARY;
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt:
        return OPERATION_DATA;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        // A compiler turns division by a constant into a multiply.
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1)) ? integer : OPERATION_INTEGER_DIVIDE;
    case LLVMICmp:
    case LLVMSelect:
        return integer;
    case LLVMGetElementPtr:
        return has_two_indices(instruction) ? OPERATION_INDEX : FREE;
    case LLVMBr:
    case LLVMSwitch:
        return LLVMGetNumSuccessors(instruction) > 1 ? OPERATION_INDEX : FREE;
    case LLVMCall:
        return of_call(instruction, integer);
    default:
        return LLVMIsABinaryOperator(instruction) ? integer : FREE;
    }
}

void operations_add_arithmetic(Kernel *kernel, json_t *list, LLVMValueRef instruction,
                               bool is_on_data) {
    int operation = operation_of(instruction, is_on_data ? OPERATION_DATA : OPERATION_INDEX);
    if (operation != FREE)
        operations_add(kernel, list, instruction, (Operation)operation,
                       LLVMIsATerminatorInst(instruction) ? LLVMInt32Type()
                       : LLVMIsACmpInst(instruction) ? LLVMTypeOf(LLVMGetOperand(instruction, 0))
                                                     : LLVMTypeOf(instruction));
}
