#include "frontends/opencl/compiler/kvx_operations.h"

#include "frontends/opencl/compiler/conversions.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/relaxed.h"

#include <math.h>
#include <string.h>

static bool has(const KvxCall *call, const char *modifier) {
    g_auto(GStrv) modifiers = g_strsplit(call->modifiers, ".", -1);
    return g_strv_contains((const char *const *)modifiers, modifier);
}

static LLVMBuilderRef builder_of(const KvxCall *call) {
    return call->kernel->builder;
}

static LLVMValueRef apply(const KvxCall *call, const char *intrinsic, LLVMValueRef a,
                          LLVMValueRef b, LLVMValueRef c) {
    return ir_call_intrinsic(call->kernel, intrinsic, (LLVMTypeRef[]){LLVMTypeOf(a)}, 1,
                             (LLVMValueRef[]){a, b, c},
                             c   ? 3
                             : b ? 2
                                 : 1);
}

static unsigned bits_of(LLVMValueRef value) {
    return LLVMGetIntTypeWidth(ir_scalar(LLVMTypeOf(value)));
}

#define INTRINSIC(function, name)                                                                  \
    static LLVMValueRef function(const KvxCall *call) {                                            \
        return apply(call, name, call->operands[0], call->operands[1], call->operands[2]);         \
    }
INTRINSIC(real_absolute, "llvm.fabs")
INTRINSIC(real_minimum, "llvm.minnum")
INTRINSIC(real_maximum, "llvm.maxnum")
INTRINSIC(copy_sign, "llvm.copysign")
INTRINSIC(multiply_add, "llvm.fma")
INTRINSIC(signed_minimum, "llvm.smin")
INTRINSIC(signed_maximum, "llvm.smax")
INTRINSIC(unsigned_minimum, "llvm.umin")
INTRINSIC(unsigned_maximum, "llvm.umax")
INTRINSIC(count_ones, "llvm.ctpop")

// ---- Reals ----

static LLVMValueRef real_negate(const KvxCall *call) {
    return LLVMBuildFNeg(builder_of(call), call->operands[0], "");
}

static LLVMValueRef real_add(const KvxCall *call) {
    return LLVMBuildFAdd(builder_of(call), call->operands[0], call->operands[1], "");
}

static LLVMValueRef real_subtract_from(const KvxCall *call) {
    return LLVMBuildFSub(builder_of(call), call->operands[1], call->operands[0], "");
}

static LLVMValueRef real_multiply(const KvxCall *call) {
    return LLVMBuildFMul(builder_of(call), call->operands[0], call->operands[1], "");
}

static LLVMValueRef multiply_subtract(const KvxCall *call) {
    return apply(call, "llvm.fma", real_negate(call), call->operands[1], call->operands[2]);
}

static LLVMValueRef real_resize(const KvxCall *call) {
    return LLVMBuildFPCast(builder_of(call), call->operands[0], call->result, "");
}

static LLVMValueRef as_relaxed(const KvxCall *call, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value))
        return value;
    value = relaxed_hide(call->kernel, value, true);
    LLVMPositionBuilderBefore(builder_of(call), LLVMGetNextInstruction(value));
    return value;
}

static LLVMValueRef reciprocal_of(const KvxCall *call, LLVMValueRef value) {
    return as_relaxed(call,
                      LLVMBuildFDiv(builder_of(call), ir_real_like(call->result, 1), value, ""));
}

static LLVMValueRef reciprocal(const KvxCall *call) {
    return reciprocal_of(call, call->operands[0]);
}

static LLVMValueRef reciprocal_root(const KvxCall *call) {
    LLVMValueRef root = apply(call, "llvm.sqrt", call->operands[0], NULL, NULL);
    return reciprocal_of(call, as_relaxed(call, root));
}

// ---- Complex numbers, each a real part and then an imaginary one ----

// Each pair becomes its parts `first` and `second`. Parts 2 and 3 are those of the other vector.
static LLVMValueRef pick_parts(const KvxCall *call, LLVMValueRef a, LLVMValueRef b, unsigned first,
                               unsigned second) {
    unsigned count = ir_elements(LLVMTypeOf(a));
    g_autofree LLVMValueRef *mask = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned part = i % 2 ? second : first;
        mask[i] = LLVMConstInt(pass_integer_type(32), part / 2 * count + i / 2 * 2 + part % 2, 0);
    }
    return LLVMBuildShuffleVector(builder_of(call), a, b, LLVMConstVector(mask, count), "");
}

static LLVMValueRef conjugate(const KvxCall *call) {
    return pick_parts(call, call->operands[0], real_negate(call), 0, 3);
}

static LLVMValueRef first_operand(const KvxCall *call) {
    return has(call, "c") ? conjugate(call) : call->operands[0];
}

static LLVMValueRef complex_add(const KvxCall *call) {
    return LLVMBuildFAdd(builder_of(call), first_operand(call), call->operands[1], "");
}

static LLVMValueRef complex_subtract_from(const KvxCall *call) {
    return LLVMBuildFSub(builder_of(call), call->operands[1], first_operand(call), "");
}

// In doubles, in which the products of floats are exact.
static LLVMValueRef complex_product(const KvxCall *call, LLVMOpcode accumulation) {
    LLVMBuilderRef builder = builder_of(call);
    LLVMTypeRef wide = ir_shaped(LLVMDoubleTypeInContext(pass_context()), call->result);
    LLVMValueRef a = LLVMBuildFPExt(builder, first_operand(call), wide, "");
    LLVMValueRef b = LLVMBuildFPExt(builder, call->operands[1], wide, "");
    LLVMValueRef b_times_i = pick_parts(call, b, LLVMBuildFNeg(builder, b, ""), 3, 0);
    LLVMValueRef of_real = LLVMBuildFMul(builder, pick_parts(call, a, a, 0, 0), b, "");
    LLVMValueRef of_imaginary = LLVMBuildFMul(builder, pick_parts(call, a, a, 1, 1), b_times_i, "");
    LLVMValueRef result = LLVMBuildFAdd(builder, of_real, of_imaginary, "");
    if (call->operands[2])
        result = LLVMBuildBinOp(builder, accumulation,
                                LLVMBuildFPExt(builder, call->operands[2], wide, ""), result, "");
    return LLVMBuildFPTrunc(builder, result, call->result, "");
}

static LLVMValueRef complex_multiply_add(const KvxCall *call) {
    return complex_product(call, LLVMFAdd);
}

static LLVMValueRef complex_multiply_subtract(const KvxCall *call) {
    return complex_product(call, LLVMFSub);
}

// ---- Between reals and fixed point ----

static char rounding_of(const KvxCall *call) {
    if (has(call, "rz"))
        return 'z';
    if (has(call, "ru"))
        return 'p';
    return has(call, "rd") ? 'n' : 'e';
}

static Conversion conversion_of(const KvxCall *call, bool is_signed) {
    return (Conversion){
        .kernel = call->kernel,
        .to = call->result,
        .from_signed = is_signed,
        .to_signed = is_signed,
        .rounding = rounding_of(call),
    };
}

static LLVMValueRef scaled(const KvxCall *call, LLVMValueRef value, int power) {
    LLVMValueRef factor = ir_real_like(LLVMTypeOf(value), ldexp(1, power));
    return power ? LLVMBuildFMul(builder_of(call), value, factor, "") : value;
}

static LLVMValueRef from_fixed(const KvxCall *call, bool is_signed) {
    Conversion how = conversion_of(call, is_signed);
    return scaled(call, conversions_apply(&how, call->operands[0]), -call->shift);
}

static LLVMValueRef to_fixed(const KvxCall *call, bool is_signed) {
    Conversion how = conversion_of(call, is_signed);
    return conversions_apply(&how, scaled(call, call->operands[0], call->shift));
}

static LLVMValueRef from_signed(const KvxCall *call) {
    return from_fixed(call, true);
}

static LLVMValueRef from_unsigned(const KvxCall *call) {
    return from_fixed(call, false);
}

static LLVMValueRef to_signed(const KvxCall *call) {
    return to_fixed(call, true);
}

static LLVMValueRef to_unsigned(const KvxCall *call) {
    return to_fixed(call, false);
}

static LLVMValueRef one_conversion(const KvxCall *call) {
    return LLVMBuildCast(builder_of(call), ir_is_real(call->result) ? LLVMSIToFP : LLVMFPToSI,
                         call->operands[0], call->result, "");
}

// ---- Integers. Modifier s saturates, u takes them as unsigned, and us does both. ----

static LLVMValueRef add(const KvxCall *call) {
    LLVMValueRef a = call->operands[0], b = call->operands[1];
    return has(call, "s")    ? apply(call, "llvm.sadd.sat", a, b, NULL)
           : has(call, "us") ? apply(call, "llvm.uadd.sat", a, b, NULL)
                             : LLVMBuildAdd(builder_of(call), a, b, "");
}

static LLVMValueRef difference(const KvxCall *call, LLVMValueRef a, LLVMValueRef b) {
    return has(call, "s")    ? apply(call, "llvm.ssub.sat", a, b, NULL)
           : has(call, "us") ? apply(call, "llvm.usub.sat", a, b, NULL)
                             : LLVMBuildSub(builder_of(call), a, b, "");
}

static LLVMValueRef subtract_from(const KvxCall *call) {
    return difference(call, call->operands[1], call->operands[0]);
}

static LLVMValueRef negate(const KvxCall *call) {
    return difference(call, LLVMConstNull(call->result), call->operands[0]);
}

static LLVMValueRef absolute(const KvxCall *call) {
    return apply(call, "llvm.smax", call->operands[0], negate(call), NULL);
}

static LLVMValueRef absolute_difference(const KvxCall *call) {
    bool is_unsigned = has(call, "u");
    return difference(call, is_unsigned ? unsigned_maximum(call) : signed_maximum(call),
                      is_unsigned ? unsigned_minimum(call) : signed_minimum(call));
}

// Modifier r rounds a half up.
static LLVMValueRef average(const KvxCall *call) {
    LLVMBuilderRef builder = builder_of(call);
    LLVMValueRef a = call->operands[0], b = call->operands[1];
    LLVMValueRef half =
        LLVMBuildBinOp(builder, has(call, "u") || has(call, "ru") ? LLVMLShr : LLVMAShr,
                       LLVMBuildXor(builder, a, b, ""), ir_integer_like(call->result, 1), "");
    return has(call, "r") || has(call, "ru")
               ? LLVMBuildSub(builder, LLVMBuildOr(builder, a, b, ""), half, "")
               : LLVMBuildAdd(builder, LLVMBuildAnd(builder, a, b, ""), half, "");
}

static LLVMValueRef count_zeros(const KvxCall *call, const char *intrinsic, LLVMValueRef value) {
    return apply(call, intrinsic, value, LLVMConstNull(pass_integer_type(1)), NULL);
}

static LLVMValueRef leading_zeros(const KvxCall *call) {
    return count_zeros(call, "llvm.ctlz", call->operands[0]);
}

static LLVMValueRef trailing_zeros(const KvxCall *call) {
    return count_zeros(call, "llvm.cttz", call->operands[0]);
}

static LLVMValueRef count_bits(const KvxCall *call) {
    return has(call, "lz")   ? leading_zeros(call)
           : has(call, "tz") ? trailing_zeros(call)
                             : count_ones(call);
}

// The count, modulo the bits of an element, in each element.
static LLVMValueRef shift_count(const KvxCall *call) {
    LLVMBuilderRef builder = builder_of(call);
    LLVMTypeRef scalar = ir_scalar(call->result);
    LLVMValueRef count =
        LLVMBuildAnd(builder, LLVMBuildIntCast2(builder, call->operands[1], scalar, false, ""),
                     ir_integer_like(scalar, bits_of(call->operands[0]) - 1), "");
    if (scalar == call->result)
        return count;
    LLVMValueRef nothing = LLVMGetUndef(call->result);
    return LLVMBuildShuffleVector(
        builder, LLVMBuildInsertElement(builder, nothing, count, ir_int64(0), ""), nothing,
        LLVMConstNull(ir_shaped(pass_integer_type(32), call->result)), "");
}

// Modifier r rotates.
static LLVMValueRef shift_left(const KvxCall *call) {
    LLVMValueRef value = call->operands[0], count = shift_count(call);
    return has(call, "r")    ? apply(call, "llvm.fshl", value, value, count)
           : has(call, "s")  ? apply(call, "llvm.sshl.sat", value, count, NULL)
           : has(call, "us") ? apply(call, "llvm.ushl.sat", value, count, NULL)
                             : LLVMBuildShl(builder_of(call), value, count, "");
}

// Modifier a keeps the sign.
static LLVMValueRef shift_right(const KvxCall *call) {
    LLVMValueRef value = call->operands[0], count = shift_count(call);
    return has(call, "r") ? apply(call, "llvm.fshr", value, value, count)
                          : LLVMBuildBinOp(builder_of(call), has(call, "a") ? LLVMAShr : LLVMLShr,
                                           value, count, "");
}

// A product of 8 x 8 matrices of bits: each byte of the second operand says which of the first's to
// combine.
static LLVMValueRef multiply_bit_matrices(const KvxCall *call) {
    LLVMBuilderRef builder = builder_of(call);
    LLVMTypeRef type = call->result;
    LLVMValueRef result = LLVMConstNull(type);
    for (int64_t i = 0; i < 8; i++) {
        LLVMValueRef byte =
            LLVMBuildLShr(builder, call->operands[0], ir_integer_like(type, 8 * i), "");
        LLVMValueRef takers =
            LLVMBuildLShr(builder, call->operands[1], ir_integer_like(type, i), "");
        byte = LLVMBuildAnd(builder, byte, ir_integer_like(type, 0xff), "");
        takers = LLVMBuildAnd(builder, takers, ir_integer_like(type, 0x0101010101010101), "");
        result = LLVMBuildXor(builder, result, LLVMBuildMul(builder, byte, takers, ""), "");
    }
    return result;
}

// An operation of the ALU on the first and the last operand.
static LLVMValueRef one_integer_operation(const KvxCall *call) {
    return LLVMBuildAdd(builder_of(call), call->operands[0],
                        call->operands[call->operands[1] ? 1 : 0], "");
}

// The first operand where the third meets the condition, and elsewhere the second. A scalar's
// condition starts with d or w, for all 64 bits or the lower 32.
static LLVMValueRef choose(const KvxCall *call) {
    static const struct {
        const char *modifier;
        LLVMIntPredicate against_zero;
    } conditions[] = {{"eqz", LLVMIntEQ},  {"even", LLVMIntEQ}, {"ltz", LLVMIntSLT},
                      {"gez", LLVMIntSGE}, {"lez", LLVMIntSLE}, {"gtz", LLVMIntSGT}};
    LLVMBuilderRef builder = builder_of(call);
    LLVMValueRef tested = call->operands[2];
    LLVMIntPredicate predicate = LLVMIntNE;
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        if (g_str_has_suffix(call->modifiers, conditions[i].modifier))
            predicate = conditions[i].against_zero;
    if (g_str_has_prefix(call->modifiers, ".w"))
        tested = LLVMBuildIntCast2(builder, tested,
                                   ir_shaped(pass_integer_type(32), LLVMTypeOf(tested)), true, "");
    if (has(call, "odd") || has(call, "even"))
        tested = LLVMBuildAnd(builder, tested, ir_integer_like(LLVMTypeOf(tested), 1), "");
    LLVMValueRef holds =
        LLVMBuildICmp(builder, predicate, tested, LLVMConstNull(LLVMTypeOf(tested)), "");
    return LLVMBuildSelect(builder, holds, call->operands[0], call->operands[1], "");
}

static LLVMValueRef extended(const KvxCall *call, int operand, bool is_signed) {
    return LLVMBuildIntCast2(builder_of(call), call->operands[operand], call->result, is_signed,
                             "");
}

// Modifier z fills with zeros, and q puts the number in the upper half.
static LLVMValueRef widen(const KvxCall *call) {
    LLVMValueRef wide = extended(call, 0, !has(call, "z"));
    LLVMValueRef half = ir_integer_like(call->result, bits_of(call->operands[0]));
    return has(call, "q") ? LLVMBuildShl(builder_of(call), wide, half, "") : wide;
}

// Modifier q keeps the upper half.
static LLVMValueRef narrow(const KvxCall *call) {
    LLVMValueRef wide = call->operands[0];
    if (has(call, "q"))
        wide = LLVMBuildLShr(builder_of(call), wide,
                             ir_integer_like(LLVMTypeOf(wide), bits_of(wide) / 2), "");
    Conversion how = {.kernel = call->kernel,
                      .to = call->result,
                      .from_signed = true,
                      .to_signed = !has(call, "us"),
                      .saturates = has(call, "s") || has(call, "us")};
    return conversions_apply(&how, wide);
}

// Modifier su takes the first as signed, and the second as unsigned.
static LLVMValueRef wide_product(const KvxCall *call) {
    return LLVMBuildMul(builder_of(call), extended(call, 0, !has(call, "u")),
                        extended(call, 1, !has(call, "u") && !has(call, "su")), "");
}

static LLVMValueRef add_wide_product(const KvxCall *call) {
    return LLVMBuildAdd(builder_of(call), call->operands[2], wide_product(call), "");
}

static LLVMValueRef subtract_wide_product(const KvxCall *call) {
    return LLVMBuildSub(builder_of(call), call->operands[2], wide_product(call), "");
}

// On reals, s only silences the exception flags. Arithmetic rounds to the nearest alone.
#define NEAREST "(\\.rn)?(\\.s)?"
#define CONJUGATING "(\\.c)?" NEAREST
#define ANY_ROUNDING "(\\.r[nzud])?(\\.s)?"
#define CONDITION "(\\.([dw]?(ne|eq|lt|ge|le|gt)z|odd|even))?"
#define EXTENDING "(\\.s?u)?"

const KvxFamily kvx_families[] = {
    {"fabs", "rr", "", .build = real_absolute},
    {"fneg", "rr", "", .build = real_negate},
    {"fmin", "rrr", "", .build = real_minimum},
    {"fmax", "rrr", "", .build = real_maximum},
    {"copysign", "rrr", "", .build = copy_sign},
    {"fadd", "rrr", NEAREST, .build = real_add},
    {"fsbf", "rrr", NEAREST, .build = real_subtract_from},
    {"fmul", "rrr", NEAREST, .build = real_multiply},
    {"ffma", "rrrr", NEAREST, .build = multiply_add},
    {"ffms", "rrrr", NEAREST, multiply_subtract, .stand_in = multiply_add},
    {"frec", "rr", NEAREST, .build = reciprocal},
    {"frsr", "rr", NEAREST, .build = reciprocal_root},
    {"fsrec", "rr", NEAREST, .build = reciprocal},
    {"fsrsr", "rr", NEAREST, .build = reciprocal_root},
    {"fwiden", "Rr", NEAREST, .build = real_resize},
    {"fnarrow", "rR", NEAREST, .build = real_resize},
    {"fconj", "rr", "", conjugate, real_negate, .is_complex = true},
    {"fadd", "rrr", CONJUGATING, complex_add, real_add, .is_complex = true},
    {"fsbf", "rrr", CONJUGATING, complex_subtract_from, real_add, .is_complex = true},
    {"fmul", "rrr", CONJUGATING, complex_multiply_add, real_multiply, .is_complex = true},
    {"ffma", "rrrr", CONJUGATING, complex_multiply_add, multiply_add, .is_complex = true},
    {"ffms", "rrrr", CONJUGATING, complex_multiply_subtract, multiply_add, .is_complex = true},
    {"float", "ri", ANY_ROUNDING, from_signed, one_conversion, .takes_shift = true},
    {"floatu", "ri", ANY_ROUNDING, from_unsigned, one_conversion, .takes_shift = true},
    {"fixed", "ir", ANY_ROUNDING, to_signed, one_conversion, .takes_shift = true},
    {"fixedu", "ir", ANY_ROUNDING, to_unsigned, one_conversion, .takes_shift = true},
    {"add", "iii", "(\\.u?s)?", .build = add},
    {"sbf", "iii", "(\\.u?s)?", .build = subtract_from},
    {"neg", "ii", "(\\.s)?", .build = negate},
    {"abs", "ii", "(\\.s)?", absolute, .stand_in = one_integer_operation},
    {"abd", "iii", "(\\.[su])?", absolute_difference, .stand_in = one_integer_operation},
    {"avg", "iii", "(\\.(r|u|ru))?", average, .stand_in = one_integer_operation},
    {"min", "iii", "", .build = signed_minimum},
    {"max", "iii", "", .build = signed_maximum},
    {"minu", "iii", "", .build = unsigned_minimum},
    {"maxu", "iii", "", .build = unsigned_maximum},
    {"shl", "iin", "(\\.(s|us|r))?", .build = shift_left},
    {"shr", "iin", "(\\.[ar])?", .build = shift_right},
    {"sbmm8", "iii", "", multiply_bit_matrices, .stand_in = one_integer_operation},
    {"bitcnt", "ii", "(\\.[lt]z)?", .build = count_bits},
    {"cbs", "ii", "", .build = count_ones},
    {"clz", "ii", "", .build = leading_zeros},
    {"ctz", "ii", "", .build = trailing_zeros},
    {"select", "iiit", CONDITION, .build = choose},
    {"selectf", "rrrt", CONDITION, .build = choose},
    {"widen", "Ii", "(\\.[zq])?", .build = widen},
    {"narrow", "iI", "(\\.(q|s|us))?", .build = narrow},
    {"mulx", "Iii", EXTENDING, .build = wide_product},
    {"maddx", "IiiI", EXTENDING, .build = add_wide_product},
    {"msbfx", "IiiI", EXTENDING, .build = subtract_wide_product},
    {0},
};
