#include "sim/data/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

// The host is little-endian, so a narrow integer is the start of a wide one.
typedef union {
    uint64_t bits;
    float single;
    double twice;
    long double extended;
} Number;

static float from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    float fraction = (float)(bits & 1023);
    float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                 : exponent == 0 ? ldexpf(fraction, -24)
                                 : ldexpf(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static uint64_t to_half(long double value) {
    long double size = fminl(fabsl(value), 65536);
    int exponent = size < 0x1p-14L ? -14 : ilogbl(size);
    long bits =
        isnan(value) ? 0x7e00 : (exponent + 14) * 1024L + lrintl(ldexpl(size, 10 - exponent));
    return (uint64_t)bits | (signbit(value) ? 0x8000 : 0);
}

long double number_load(const void *place, NumberType type) {
    Number number = {0};
    memcpy(&number, place, (size_t)type.bytes);
    if (type.kind == 'f')
        return type.bytes == 2   ? from_half(number.bits)
               : type.bytes == 4 ? number.single
               : type.bytes == 8 ? number.twice
                                 : number.extended;
    int unused_bits = (64 - 8 * type.bytes) % 64;
    return type.kind == 'i' ? (long double)((int64_t)(number.bits << unused_bits) >> unused_bits)
                            : (long double)number.bits;
}

bool number_store(void *place, NumberType type, long double value) {
    Number number = {0};
    if (type.kind != 'f') {
        long double half = (long double)(UINT64_C(1) << (8 * type.bytes - 1));
        if (!(type.kind == 'i' ? value >= -half && value < half : value >= 0 && value < 2 * half))
            return false;
        number.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        if (number_load(&number, type) != value)
            return false;
    } else if (type.bytes == 2) {
        number.bits = to_half(value);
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
    if (type.kind != 'f') {
        long double half = (long double)(UINT64_C(1) << (8 * type.bytes - 1));
        long double lowest = type.kind == 'i' ? -half : 0;
        long double highest = lowest + 2 * half - 1;
        value = isnan(value) ? 0 : fminl(fmaxl(rintl(value), lowest), highest);
    }
    number_store(place, type, value);
}

const char *number_type_name(NumberType type) {
    const char *kind = type.kind == 'f' ? "float" : type.kind == 'i' ? "int" : "uint";
    g_autofree char *name = g_strdup_printf("%s%d", kind, 8 * type.bytes);
    return g_intern_string(name);
}
