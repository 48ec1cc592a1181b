// Block floating point. A block is a byte of exponent, as float32 biases it, and then a sign and a
// magnitude for each of 16 numbers: 1 and 7 bits in bfp8, 1 and 3 in bfp4. The exponent is that of
// the largest number, whose leading one is the magnitude's top bit.
#pragma once

enum { BLOCK_NUMBERS = 16 };

// `bits` are those of a sign and a magnitude.
double block_float_at(const char *block, int bits, int index);
// The nearest number at the block's exponent, with ties to even. One that would round up past its
// bits is the largest that they hold.
double block_float_rounded(const char *block, int bits, double value);
// Rounds them so. Returns how many numbers were infinite, and saturated. NaN becomes 0.
int block_float_store(char *block, int bits, const float numbers[BLOCK_NUMBERS]);
