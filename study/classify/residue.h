// Exact arithmetic modulo the prime 2^61 - 1.
#pragma once

#include <math.h>
#include <stdint.h>

typedef uint64_t Residue;

#define RESIDUE_PRIME ((UINT64_C(1) << 61) - 1)

static inline Residue residue_add(Residue a, Residue b) {
    return a + b >= RESIDUE_PRIME ? a + b - RESIDUE_PRIME : a + b;
}

static inline Residue residue_negate(Residue a) {
    return a ? RESIDUE_PRIME - a : 0;
}

static inline Residue residue_subtract(Residue a, Residue b) {
    return residue_add(a, residue_negate(b));
}

static inline Residue residue_multiply(Residue a, Residue b) {
    __uint128_t product = (__uint128_t)a * b;
    return residue_add((Residue)product & RESIDUE_PRIME, (Residue)(product >> 61));
}

// By Fermat's little theorem. 0 gives 0.
static inline Residue residue_invert(Residue a) {
    Residue inverse = 1;
    for (uint64_t power = RESIDUE_PRIME - 2; power; power >>= 1, a = residue_multiply(a, a))
        inverse = power & 1 ? residue_multiply(inverse, a) : inverse;
    return inverse;
}

// A float is a whole number times a power of two, and 2^61 is 1. So 0, 1 and -x keep their meaning.
static inline Residue residue_of_float(float value) {
    if (!isfinite(value))
        return RESIDUE_PRIME / 7;
    int exponent;
    Residue whole = (Residue)(frexpf(fabsf(value), &exponent) * 0x1p24F);
    Residue size = residue_multiply(whole, UINT64_C(1) << ((exponent - 24 + 3 * 61) % 61));
    return value < 0 ? residue_negate(size) : size;
}
