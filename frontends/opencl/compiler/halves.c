// Makes each half a 16-bit integer, once the PE's costs are known. What LLVM itself makes of halves
// on x86 depends on its release, on the host's F16C, and on helpers whose convention has changed.
//
// An operation is done in floats, and rounded to a half. That gives the correctly rounded sum,
// product, quotient or root, because a float has more than twice the digits.
#include "frontends/opencl/compiler/half_bits.h"
#include "frontends/opencl/compiler/ir.h"

enum { MOST_OPERANDS = 3 };

static LLVMTypeRef bits_type(LLVMTypeRef type) {
    return ir_is_half(type) ? ir_shaped(pass_integer_type(16), type) : type;
}

static LLVMTypeRef floats_like(LLVMTypeRef type) {
    return ir_shaped(LLVMFloatTypeInContext(pass_context()), type);
}

static LLVMTypeRef doubles_like(LLVMTypeRef type) {
    return ir_shaped(LLVMDoubleTypeInContext(pass_context()), type);
}

// Each new instruction stands between casts from and to halves, which cancel in the end.
static LLVMValueRef bits_of(const Kernel *kernel, LLVMValueRef value) {
    return LLVMBuildBitCast(kernel->builder, value, bits_type(LLVMTypeOf(value)), "");
}

static LLVMValueRef operand_bits(const Kernel *kernel, LLVMValueRef instruction, unsigned index) {
    return bits_of(kernel, LLVMGetOperand(instruction, index));
}

// ---- Moves, which keep every bit ----

static LLVMValueRef pointer_to_bits(const Kernel *kernel, LLVMValueRef access) {
    LLVMValueRef pointer = ir_pointer_of(access);
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    return ir_cast(kernel, pointer, LLVMPointerType(bits_type(ir_accessed_type(access)), space));
}

static LLVMValueRef lower_access(const Kernel *kernel, LLVMValueRef access) {
    LLVMValueRef pointer = pointer_to_bits(kernel, access);
    LLVMValueRef lowered =
        LLVMIsALoadInst(access)
            ? LLVMBuildLoad2(kernel->builder, bits_type(LLVMTypeOf(access)), pointer, "")
            : LLVMBuildStore(kernel->builder, operand_bits(kernel, access, 0), pointer);
    LLVMSetAlignment(lowered, LLVMGetAlignment(access));
    return lowered;
}

// A switch may come from one block in several ways, and each must bring the very same value.
static LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

// It leaves the builder after the block's phis.
static LLVMValueRef lower_phi(const Kernel *kernel, LLVMValueRef phi) {
    LLVMValueRef lowered = LLVMBuildPhi(kernel->builder, bits_type(LLVMTypeOf(phi)), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef bits = incoming_from(lowered, from);
        LLVMPositionBuilderBefore(kernel->builder, LLVMGetBasicBlockTerminator(from));
        if (!bits)
            bits = operand_bits(kernel, phi, i);
        LLVMAddIncoming(lowered, &bits, &from, 1);
    }
    LLVMValueRef next = phi;
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(kernel->builder, next);
    return lowered;
}

static LLVMValueRef mask_of(LLVMValueRef shuffle) {
    unsigned count = LLVMGetNumMaskElements(shuffle);
    g_autofree LLVMValueRef *mask = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = ir_integer_like(pass_integer_type(32), MAX(LLVMGetMaskValue(shuffle, i), 0));
    return LLVMConstVector(mask, count);
}

static LLVMValueRef lower_move(const Kernel *kernel, LLVMValueRef move) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef bits[MOST_OPERANDS] = {0};
    for (int i = 0; i < MIN(LLVMGetNumOperands(move), MOST_OPERANDS); i++)
        bits[i] = operand_bits(kernel, move, (unsigned)i);
    switch (ir_opcode(move)) {
    case LLVMSelect:
        return LLVMBuildSelect(builder, bits[0], bits[1], bits[2], "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(builder, bits[0], bits[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(builder, bits[0], bits[1], bits[2], "");
    case LLVMShuffleVector:
        return LLVMBuildShuffleVector(builder, bits[0], bits[1], mask_of(move), "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, bits[0], "");
    case LLVMFNeg:
        return LLVMBuildXor(builder, bits[0], ir_integer_like(LLVMTypeOf(bits[0]), HALF_SIGN), "");
    default:
        return bits[0];
    }
}

// ---- Arithmetic ----

// Any other operand stays as it is.
static LLVMValueRef widened(const Kernel *kernel, LLVMValueRef instruction, unsigned index) {
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    return ir_is_half(LLVMTypeOf(operand)) ? half_bits_widen(kernel, bits_of(kernel, operand))
                                           : operand;
}

static LLVMValueRef lower_conversion(const Kernel *kernel, LLVMValueRef conversion) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef value = widened(kernel, conversion, 0);
    LLVMTypeRef from = LLVMTypeOf(value), to = LLVMTypeOf(conversion);
    if (!ir_is_half(to))
        return LLVMBuildCast(builder, ir_opcode(conversion), value, to, "");
    // An integer that a float cannot hold is past every half.
    if (!ir_is_real(from))
        value = LLVMBuildCast(builder, ir_opcode(conversion), value, floats_like(to), "");
    else if (from != floats_like(to))
        value = LLVMBuildFPCast(builder, value, doubles_like(to), "");
    return half_bits_narrow(kernel, value);
}

// In doubles the sum is exact wherever it is near a tie of two halves. In floats it is not.
static LLVMValueRef multiply_add(const Kernel *kernel, LLVMValueRef call) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef terms[MOST_OPERANDS];
    for (unsigned i = 0; i < MOST_OPERANDS; i++)
        terms[i] =
            LLVMBuildFPExt(builder, widened(kernel, call, i), doubles_like(LLVMTypeOf(call)), "");
    LLVMValueRef product = LLVMBuildFMul(builder, terms[0], terms[1], "");
    return half_bits_narrow(kernel, LLVMBuildFAdd(builder, product, terms[2], ""));
}

static LLVMValueRef masked_operand(const Kernel *kernel, LLVMValueRef call, unsigned index,
                                   int64_t mask) {
    LLVMValueRef bits = operand_bits(kernel, call, index);
    return LLVMBuildAnd(kernel->builder, bits, ir_integer_like(LLVMTypeOf(bits), mask), "");
}

// An intrinsic's name ends with its types, as in llvm.fptosi.sat.v4i32.v4f16.
static LLVMValueRef call_on_floats(const Kernel *kernel, LLVMValueRef call) {
    const char *name = ir_callee_name(call);
    g_autoptr(GString) wide_name = g_string_new(name);
    g_string_replace(wide_name, "f16", "f32", 0);
    unsigned count = LLVMGetNumArgOperands(call);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = i == 0 && g_str_has_prefix(name, "llvm.is.fpclass.")
                          ? half_bits_keep_class(kernel, operand_bits(kernel, call, 0))
                          : widened(kernel, call, i);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (!ir_is_half(type))
        return ir_call(kernel, wide_name->str, type, operands, count);
    return half_bits_narrow(kernel,
                            ir_call(kernel, wide_name->str, floats_like(type), operands, count));
}

static LLVMValueRef lower_call(const Kernel *kernel, LLVMValueRef call) {
    const char *name = ir_callee_name(call);
    if (g_str_has_prefix(name, "llvm.fabs."))
        return masked_operand(kernel, call, 0, HALF_MAGNITUDE);
    if (g_str_has_prefix(name, "llvm.copysign.")) {
        LLVMValueRef magnitude = masked_operand(kernel, call, 0, HALF_MAGNITUDE);
        return LLVMBuildOr(kernel->builder, magnitude, masked_operand(kernel, call, 1, HALF_SIGN),
                           "");
    }
    if (g_str_has_prefix(name, "llvm.fma."))
        return multiply_add(kernel, call);
    return g_str_has_prefix(name, "llvm.") ? call_on_floats(kernel, call) : NULL;
}

static LLVMValueRef lower_operator(const Kernel *kernel, LLVMValueRef instruction) {
    LLVMValueRef a = widened(kernel, instruction, 0), b = widened(kernel, instruction, 1);
    if (LLVMIsAFCmpInst(instruction))
        return LLVMBuildFCmp(kernel->builder, LLVMGetFCmpPredicate(instruction), a, b, "");
    return half_bits_narrow(kernel,
                            LLVMBuildBinOp(kernel->builder, ir_opcode(instruction), a, b, ""));
}

// What takes its place, with bits for halves. NULL for one that only hands a half on, in a struct.
static LLVMValueRef lower(const Kernel *kernel, LLVMValueRef instruction) {
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMStore:
        return lower_access(kernel, instruction);
    case LLVMPHI:
        return lower_phi(kernel, instruction);
    case LLVMSelect:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMFreeze:
    case LLVMFNeg:
    case LLVMBitCast:
        return lower_move(kernel, instruction);
    case LLVMCall:
        return lower_call(kernel, instruction);
    default:
        if (LLVMIsACastInst(instruction))
            return lower_conversion(kernel, instruction);
        return LLVMIsABinaryOperator(instruction) || LLVMIsAFCmpInst(instruction)
                   ? lower_operator(kernel, instruction)
                   : NULL;
    }
}

static bool has_half(LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (ir_is_half(LLVMTypeOf(LLVMGetOperand(instruction, (unsigned)i))))
            return true;
    return ir_is_half(LLVMTypeOf(instruction));
}

static void replace(const Kernel *kernel, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(kernel->builder, instruction);
    LLVMValueRef lowered = lower(kernel, instruction);
    if (lowered)
        ir_replace(instruction,
                   LLVMBuildBitCast(kernel->builder, lowered, LLVMTypeOf(instruction), ""));
}

bool halves_lower(Kernel *kernel, GError **error) {
    bool has_any = false;
    FOR_EACH_FUNCTION(function, kernel->module) {
        g_autoptr(GPtrArray) instructions = ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            if (!has_half(instructions->pdata[i]))
                continue;
            replace(kernel, instructions->pdata[i]);
            has_any = true;
        }
    }
    return !has_any || pass_optimise(kernel->module, "function(instsimplify,adce)", error);
}
