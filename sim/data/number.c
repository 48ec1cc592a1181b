#include "sim/data/number.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

// The host is little-endian, so a narrow integer is the start of a wide one.
typedef union {
    uint64_t bits;
    uint32_t single_bits;
    float single;
    double twice;
    long double extended;
} Number;

// ---- Reals of 16 bits ----

typedef struct {
    int fraction_bits, least_exponent;
    double largest;
} ShortReal;

static ShortReal short_real(NumberType type) {
    return type.kind == 'b' ? (ShortReal){7, -126, 0x1.fep127} : (ShortReal){10, -14, 65504};
}

// A bfloat16 is the top of a float. So is a half, once its exponent has been biased anew.
static float widen(NumberType type, uint16_t bits) {
    if (type.kind == 'b')
        return (Number){.single_bits = (uint32_t)bits << 16}.single;
    float size = (Number){.single_bits = (bits & 0x7fffU) << 13}.single * 0x1p112F;
    if (size >= 0x1p16F)
        size = size > 0x1p16F ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

// For a value that has been rounded. Past the largest, it is infinite.
static uint16_t narrow(NumberType type, double value) {
    if (type.kind == 'b')
        return (uint16_t)((Number){.single = (float)value}.single_bits >> 16);
    float size = fabs(value) < 0x1p16 ? (float)fabs(value) : 0x1p16F;
    uint32_t bits = isnan(value) ? 0x7e00 : (Number){.single = size * 0x1p-112F}.single_bits >> 13;
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

// Beside a number whose last place is the format's, the host's addition does the rounding.
static double round_to_short(ShortReal format, double value) {
    enum { BIAS = 1023, FRACTION_BITS = 52 };
    if (!(fabs(value) < 2 * format.largest))
        return value;
    int exponent = (int)((Number){.twice = fabs(value)}.bits >> FRACTION_BITS) - BIAS;
    int last_place = MAX(exponent, format.least_exponent) - format.fraction_bits;
    double large =
        (Number){.bits = (uint64_t)(last_place + FRACTION_BITS + BIAS) << FRACTION_BITS}.twice;
    return copysign(fabs(value) + large - large, value);
}

// ---- Files' numbers ----

long double number_load(const void *place, NumberType type) {
    Number number = {0};
    memcpy(&number, place, (size_t)type.bytes);
    if (!number_is_integer(type))
        return type.bytes == 2   ? widen(type, (uint16_t)number.bits)
               : type.bytes == 4 ? number.single
               : type.bytes == 8 ? number.twice
                                 : number.extended;
    int unused_bits = (64 - 8 * type.bytes) % 64;
    return type.kind == 'i' ? (long double)((int64_t)(number.bits << unused_bits) >> unused_bits)
                            : (long double)number.bits;
}

bool number_store(void *place, NumberType type, long double value) {
    Number number = {0};
    if (number_is_integer(type)) {
        long double half = (long double)(UINT64_C(1) << (8 * type.bytes - 1));
        if (!(type.kind == 'i' ? value >= -half && value < half : value >= 0 && value < 2 * half))
            return false;
        number.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        if (number_load(&number, type) != value)
            return false;
    } else if (type.bytes == 2) {
        number.bits = narrow(type, round_to_short(short_real(type), (double)value));
    } else if (type.bytes == 4) {
        number.single = (float)value;
    } else if (type.bytes == 8) {
        number.twice = (double)value;
    } else {
        number.extended = value;
    }
    memcpy(place, &number, (size_t)type.bytes);
    return true;
}

void number_store_nearest(void *place, NumberType type, long double value) {
    if (number_is_integer(type)) {
        long double half = (long double)(UINT64_C(1) << (8 * type.bytes - 1));
        long double lowest = type.kind == 'i' ? -half : 0;
        long double highest = lowest + 2 * half - 1;
        value = isnan(value) ? 0 : fminl(fmaxl(rintl(value), lowest), highest);
    }
    number_store(place, type, value);
}

const char *number_type_name(NumberType type) {
    static const char *const stems[] = {['i'] = "int",    ['u'] = "uint", ['f'] = "float",
                                        ['b'] = "bfloat", ['p'] = "bfp",  ['x'] = "fixed"};
    g_autofree char *name = g_strdup_printf("%s%d", stems[(int)type.kind], number_bits(type));
    return g_intern_string(name);
}

// ---- A machine's numbers ----

static double integer_at(const void *array, NumberType type, int64_t index) {
    bool is_signed = type.kind == 'i';
    switch (type.bytes) {
    case 1:
        return is_signed ? ((const int8_t *)array)[index] : ((const uint8_t *)array)[index];
    case 2:
        return is_signed ? ((const int16_t *)array)[index] : ((const uint16_t *)array)[index];
    case 4:
        return is_signed ? (double)((const int32_t *)array)[index]
                         : (double)((const uint32_t *)array)[index];
    default:
        return is_signed ? (double)((const int64_t *)array)[index]
                         : (double)((const uint64_t *)array)[index];
    }
}

double number_at(const char *array, NumberType type, int64_t index) {
    const void *numbers = array;
    if (number_is_integer(type))
        return integer_at(numbers, type, index);
    if (number_is_in_blocks(type))
        return block_float_at(array + index / BLOCK_NUMBERS * type.bytes, number_bits(type),
                              (int)(index % BLOCK_NUMBERS));
    if (type.bytes == 2)
        return widen(type, ((const uint16_t *)numbers)[index]);
    return type.bytes == 4 ? ((const float *)numbers)[index] : ((const double *)numbers)[index];
}

double number_largest(NumberType type) {
    if (!number_is_integer(type))
        return type.bytes == 2 ? short_real(type).largest : type.bytes == 4 ? FLT_MAX : DBL_MAX;
    return (double)((INT64_C(1) << (8 * type.bytes - (type.kind == 'i'))) - 1);
}

double number_rounded(NumberType type, double value, int64_t *saturations) {
    bool is_integer = number_is_integer(type);
    if (!is_integer && type.bytes > 2)
        return type.bytes == 4 ? (float)value : value;
    if (!is_integer && !isfinite(value))
        return value;
    if (isnan(value))
        return 0;
    double highest = number_largest(type), lowest = type.kind == 'u' ? 0 : -highest - is_integer;
    double nearest = is_integer ? rint(value) : round_to_short(short_real(type), value);
    *saturations += nearest > highest || nearest < lowest;
    return CLAMP(nearest, lowest, highest);
}

void number_put(char *array, NumberType type, int64_t index, double value) {
    void *numbers = array;
    bool is_integer = number_is_integer(type);
    if (type.bytes == 1)
        ((uint8_t *)numbers)[index] = (uint8_t)(int64_t)value;
    else if (type.bytes == 2)
        ((uint16_t *)numbers)[index] = is_integer ? (uint16_t)(int64_t)value : narrow(type, value);
    else if (is_integer)
        ((uint32_t *)numbers)[index] = (uint32_t)(int64_t)value;
    else if (type.bytes == 4)
        ((float *)numbers)[index] = (float)value;
    else
        ((double *)numbers)[index] = value;
}
