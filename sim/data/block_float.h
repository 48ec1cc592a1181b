// Block floating point. A block is a byte of exponent, as float32 biases it, and then a sign and a
// magnitude for each of 16 numbers: 1 and 7 bits in bfp8, 1 and 3 in bfp4. The exponent is that of
// the largest number, whose leading one is the magnitude's top bit.
#pragma once

#include "sim/data/number.h"

// The bits of a sign and a magnitude.
static inline int block_float_bits(NumberType type) {
    return (type.bytes - 1) * 8 / BLOCK_NUMBERS;
}

double block_float_at(const char *block, NumberType type, int index);
// The nearest number at the block's exponent, with ties to even. One that would round up past its
// bits is the largest that they hold.
double block_float_rounded(const char *block, NumberType type, double value);
// Rounds them so. Returns how many numbers were infinite, and saturated. NaN becomes 0.
int block_float_store(char *block, NumberType type, const float numbers[BLOCK_NUMBERS]);
