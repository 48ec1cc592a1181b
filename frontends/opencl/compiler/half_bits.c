#include "frontends/opencl/compiler/half_bits.h"

#include "frontends/opencl/compiler/ir.h"

#include <float.h>
#include <math.h>

enum { HALF_FRACTION_BITS = 10, HALF_BIAS = 15, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };
enum { FLOAT_FRACTION_BITS = FLT_MANT_DIG - 1, FLOAT_BIAS = FLT_MAX_EXP - 1 };
enum { FLOAT_INFINITY = 0x7f800000 };

static LLVMValueRef with_constant(const Kernel *kernel, LLVMOpcode opcode, LLVMValueRef value,
                                  int64_t constant) {
    return LLVMBuildBinOp(kernel->builder, opcode, value,
                          ir_integer_like(LLVMTypeOf(value), constant), "");
}

// The constant where the value compares so with the limit, and elsewhere `otherwise`.
static LLVMValueRef constant_where(const Kernel *kernel, LLVMValueRef value, LLVMIntPredicate test,
                                   int64_t limit, int64_t constant, LLVMValueRef otherwise) {
    LLVMValueRef holds =
        LLVMBuildICmp(kernel->builder, test, value, ir_integer_like(LLVMTypeOf(value), limit), "");
    return LLVMBuildSelect(kernel->builder, holds, ir_integer_like(LLVMTypeOf(otherwise), constant),
                           otherwise, "");
}

// The half's fields move to their places in a float, and the exponent keeps the half's bias.
LLVMValueRef half_bits_keep_class(const Kernel *kernel, LLVMValueRef bits) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef words = ir_shaped(pass_integer_type(32), LLVMTypeOf(bits));
    LLVMValueRef word = LLVMBuildZExt(builder, bits, words, "");
    LLVMValueRef magnitude = with_constant(kernel, LLVMAnd, word, HALF_MAGNITUDE);
    LLVMValueRef sign = with_constant(kernel, LLVMAnd, word, HALF_SIGN);
    LLVMValueRef fields = LLVMBuildOr(
        builder, with_constant(kernel, LLVMShl, sign, 16),
        with_constant(kernel, LLVMShl, magnitude, FLOAT_FRACTION_BITS - HALF_FRACTION_BITS), "");
    LLVMValueRef special = constant_where(kernel, magnitude, LLVMIntSGE, HALF_INFINITY,
                                          FLOAT_INFINITY, LLVMConstNull(words));
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, fields, special, ""),
                            ir_shaped(LLVMFloatTypeInContext(pass_context()), words), "");
}

LLVMValueRef half_bits_widen(const Kernel *kernel, LLVMValueRef bits) {
    LLVMValueRef small = half_bits_keep_class(kernel, bits);
    return LLVMBuildFMul(kernel->builder, small,
                         ir_real_like(LLVMTypeOf(small), ldexp(1, FLOAT_BIAS - HALF_BIAS)), "");
}

// A float or a double, as integers.
typedef struct {
    LLVMTypeRef reals, integers;
    int bits, fraction_bits, bias;
} Format;

static Format format_of(LLVMTypeRef type) {
    if (LLVMGetTypeKind(ir_scalar(type)) == LLVMFloatTypeKind)
        return (Format){type, ir_shaped(pass_integer_type(32), type), 32, FLOAT_FRACTION_BITS,
                        FLOAT_BIAS};
    return (Format){type, ir_shaped(pass_integer_type(64), type), 64, DBL_MANT_DIG - 1,
                    DBL_MAX_EXP - 1};
}

static int64_t power_of_two(const Format *format, int exponent) {
    return (int64_t)(format->bias + exponent) << format->fraction_bits;
}

// Adds a power of two so large that the sum's last place is the half's last place. The host's
// addition then does the rounding, and leaves a count of those places in the sum's fraction.
static LLVMValueRef round_magnitude(const Kernel *kernel, const Format *format,
                                    LLVMValueRef magnitude) {
    LLVMBuilderRef builder = kernel->builder;
    int64_t least_normal = power_of_two(format, 1 - HALF_BIAS);
    int64_t overflow = power_of_two(format, HALF_BIAS + 1);
    int dropped_bits = format->fraction_bits - HALF_FRACTION_BITS;
    magnitude = constant_where(kernel, magnitude, LLVMIntSGT, overflow, overflow, magnitude);
    LLVMValueRef binade =
        with_constant(kernel, LLVMAnd, magnitude, -(INT64_C(1) << format->fraction_bits));
    binade = constant_where(kernel, binade, LLVMIntSLT, least_normal, least_normal, binade);
    LLVMValueRef large =
        with_constant(kernel, LLVMAdd, binade, (int64_t)dropped_bits << format->fraction_bits);
    LLVMValueRef sum =
        LLVMBuildFAdd(builder, LLVMBuildBitCast(builder, magnitude, format->reals, ""),
                      LLVMBuildBitCast(builder, large, format->reals, ""), "");
    LLVMValueRef places =
        LLVMBuildSub(builder, LLVMBuildBitCast(builder, sum, format->integers, ""), large, "");
    // A normal number's leading one, and any carry, add themselves to the exponent.
    LLVMValueRef exponent = with_constant(kernel, LLVMSub, binade, least_normal);
    return LLVMBuildAdd(builder, with_constant(kernel, LLVMLShr, exponent, dropped_bits), places,
                        "");
}

LLVMValueRef half_bits_narrow(const Kernel *kernel, LLVMValueRef real) {
    LLVMBuilderRef builder = kernel->builder;
    Format format = format_of(LLVMTypeOf(real));
    LLVMValueRef bits = LLVMBuildBitCast(builder, real, format.integers, "");
    LLVMValueRef magnitude = with_constant(kernel, LLVMAnd, bits, INT64_MAX >> (64 - format.bits));
    LLVMValueRef sign = with_constant(
        kernel, LLVMAnd, with_constant(kernel, LLVMLShr, bits, format.bits - 16), HALF_SIGN);
    int64_t infinity = power_of_two(&format, format.bias + 1);
    LLVMValueRef rounded = constant_where(kernel, magnitude, LLVMIntSGT, infinity, HALF_NAN,
                                          round_magnitude(kernel, &format, magnitude));
    return LLVMBuildTrunc(builder, LLVMBuildOr(builder, sign, rounded, ""),
                          ir_shaped(pass_integer_type(16), format.reals), "");
}
