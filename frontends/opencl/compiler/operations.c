#include "frontends/opencl/compiler/operations.h"

#include "frontends/opencl/compiler/ir.h"

enum { FREE = -1, MOST_OPERANDS = 3 };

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
    return *name && is_among(name, "trap|abort|exit|_exit|_Exit|quick_exit|__assert_fail");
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

// Adds the rows that a value comes from. What costs nothing hands on those of its own operands.
static void add_sources(const BlockList *block, LLVMValueRef value, json_t *sources) {
    json_t *known = g_hash_table_lookup(block->sources, value), *row;
    size_t i;
    json_array_foreach(known, i, row)
        if (json_array_size(sources) < MOST_OPERANDS)
            json_array_append(sources, row);
}

static json_t *sources_of(const BlockList *block, LLVMValueRef instruction) {
    json_t *sources = json_array();
    for (int i = 0; !LLVMIsAPHINode(instruction) && i < LLVMGetNumOperands(instruction); i++)
        add_sources(block, LLVMGetOperand(instruction, (unsigned)i), sources);
    return sources;
}

BlockList operations_begin_block(void) {
    return (BlockList){json_array(),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref)};
}

void operations_add(Kernel *kernel, BlockList *block, LLVMValueRef instruction,
                    InstructionKind kind, LLVMTypeRef type, LoadWait wait) {
    json_int_t number = (json_int_t)json_array_size(block->rows);
    json_array_append_new(
        block->rows, json_pack("[I i i I i o]", (json_int_t)ir_line(kernel, instruction), kind,
                               ir_elements(type),
                               (json_int_t)LLVMSizeOfTypeInBits(kernel->layout, ir_scalar(type)),
                               wait, sources_of(block, instruction)));
    g_hash_table_insert(block->sources, instruction, json_pack("[I]", number));
}

static int of_call(LLVMValueRef call, int integer) {
    const char *name = ir_callee_name(call);
    if (g_str_has_prefix(name, HOOK_PREFIX) ||
        LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
        return FREE;
    return is_among(name, "fma|fmuladd")     ? INSTRUCTION_MULTIPLY_ADD
           : is_among(name, "sqrt")          ? INSTRUCTION_ROOT
           : is_among(name, SLOW_FUNCTIONS)  ? INSTRUCTION_LIBRARY
           : is_among(name, QUICK_FUNCTIONS) ? INSTRUCTION_REAL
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
        return INSTRUCTION_REAL;
    case LLVMFDiv:
        return INSTRUCTION_DIVIDE;
    case LLVMFRem:
        return INSTRUCTION_LIBRARY;
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt:
        return INSTRUCTION_CONVERT;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        // A compiler turns division by a constant into a multiply.
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1)) ? integer
                                                               : INSTRUCTION_INTEGER_DIVIDE;
    case LLVMICmp:
    case LLVMSelect:
        return integer;
    case LLVMGetElementPtr:
        return has_two_indices(instruction) ? INSTRUCTION_INDEX : FREE;
    case LLVMBr:
    case LLVMSwitch:
        return LLVMGetNumSuccessors(instruction) > 1 ? INSTRUCTION_INDEX : FREE;
    case LLVMCall:
        return of_call(instruction, integer);
    default:
        return LLVMIsABinaryOperator(instruction) ? integer : FREE;
    }
}

static LLVMTypeRef type_worked_on(LLVMValueRef instruction) {
    if (LLVMIsATerminatorInst(instruction))
        return pass_integer_type(32);
    return LLVMTypeOf(LLVMIsACmpInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
}

void operations_add_arithmetic(Kernel *kernel, BlockList *block, LLVMValueRef instruction,
                               bool is_on_data) {
    int kind = operation_of(instruction, is_on_data ? INSTRUCTION_INTEGER : INSTRUCTION_INDEX);
    if (kind != FREE)
        operations_add(kernel, block, instruction, (InstructionKind)kind,
                       type_worked_on(instruction), WAITS_FOR_NOTHING);
    else if (!g_hash_table_contains(block->sources, instruction))
        g_hash_table_insert(block->sources, instruction, sources_of(block, instruction));
}
