#include "sim/data/block_float.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { BIAS = 127 };

// From one number that the block can hold to the next.
static double block_float_step(const char *block, int bits) {
    int fraction_bits = bits - 2;
    return ldexp(1, (uint8_t)block[0] - BIAS - fraction_bits);
}

double block_float_at(const char *block, int bits, int index) {
    int sign = 1 << (bits - 1);
    int code = (uint8_t)block[1 + index * bits / 8] >> (index * bits % 8);
    double size = (code & (sign - 1)) * block_float_step(block, bits);
    return code & sign ? -size : size;
}

static int magnitude_of(double value, double step, int bits) {
    int largest = (1 << (bits - 1)) - 1;
    return isnan(value) ? 0 : (int)fmin(rint(fabs(value) / step), largest);
}

double block_float_rounded(const char *block, int bits, double value) {
    double step = block_float_step(block, bits);
    // A value that is too large for this exponent would have given its block another.
    if (fabs(value) >= ldexp(step, bits - 1))
        return value;
    return copysign(magnitude_of(value, step, bits) * step, value);
}

int block_float_store(char *block, int bits, const float numbers[BLOCK_NUMBERS]) {
    float largest = 0;
    int infinities = 0;
    for (int i = 0; i < BLOCK_NUMBERS; i++) {
        largest = fmaxf(largest, fabsf(numbers[i]));
        infinities += isinf(numbers[i]) != 0;
    }
    uint8_t *bytes = memset(block, 0, 1 + (size_t)bits * BLOCK_NUMBERS / 8);
    bytes[0] = (uint8_t)(ilogbf(fminf(fmaxf(largest, FLT_MIN), FLT_MAX)) + BIAS);

    int sign = 1 << (bits - 1);
    double step = block_float_step(block, bits);
    for (int i = 0; i < BLOCK_NUMBERS; i++) {
        int magnitude = magnitude_of(numbers[i], step, bits);
        int code = magnitude | (numbers[i] < 0 && magnitude ? sign : 0);
        bytes[1 + i * bits / 8] |= (uint8_t)(code << (i * bits % 8));
    }
    return infinities;
}
