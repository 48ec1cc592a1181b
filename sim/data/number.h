// Numbers of C's types and of the machines' narrow ones, in the host's byte order.
#pragma once

#include "sim/data/block_float.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    // 'i', 'u' or 'f'; 'b' for bfloat16; 'p' for block floating point; 'x' for a PE's fixed point,
    // which a double stands for.
    char kind;
    int bytes; // of a number or, in block floating point, of a block
} NumberType;

#define NUMBER_FLOAT16 ((NumberType){'f', 2})
#define NUMBER_FLOAT32 ((NumberType){'f', 4})
#define NUMBER_FLOAT64 ((NumberType){'f', 8})
// Holds every number of the other types.
#define NUMBER_EXTENDED ((NumberType){'f', sizeof(long double)})
#define NUMBER_BYTE ((NumberType){'u', 1})
#define NUMBER_BFLOAT16 ((NumberType){'b', 2})
#define NUMBER_BFP8 ((NumberType){'p', 17})
#define NUMBER_BFP4 ((NumberType){'p', 9})

static inline bool number_types_match(NumberType a, NumberType b) {
    return a.kind == b.kind && a.bytes == b.bytes;
}

static inline bool number_is_integer(NumberType type) {
    return type.kind == 'i' || type.kind == 'u';
}

static inline bool number_is_in_blocks(NumberType type) {
    return type.kind == 'p';
}

// How many numbers take type.bytes.
static inline int number_group(NumberType type) {
    return number_is_in_blocks(type) ? BLOCK_NUMBERS : 1;
}

// Of one number, without a shared exponent.
static inline int number_bits(NumberType type) {
    return number_is_in_blocks(type) ? 8 * (type.bytes - 1) / BLOCK_NUMBERS : 8 * type.bytes;
}

// As NumPy names it: "float32", "uint8"; or "bfloat16", "bfp8". The text is interned.
const char *number_type_name(NumberType type);

// ---- Files' numbers. A long double holds each exactly. Not for block floating point. ----

long double number_load(const void *place, NumberType type);
// Returns false for an integer type that cannot hold the value. It then stores nothing.
bool number_store(void *place, NumberType type, long double value);
// Stores the nearest number that the type holds: a tie goes to the even one, an integer saturates,
// and NaN becomes an integer 0.
void number_store_nearest(void *place, NumberType type, long double value);

// ---- A machine's numbers, in an array ----

double number_at(const char *array, NumberType type, int64_t index);
// These are not for block floating point, which is written a block at a time, nor for
// integers of 64 bits.
double number_largest(NumberType type);
// The value as a PE's conversion gives it: the nearest, with ties to even. Integers and reals of 16
// bits saturate, which adds one to *saturations.
double number_rounded(NumberType type, double value, int64_t *saturations);
// The type must hold the value.
void number_put(char *array, NumberType type, int64_t index, double value);
