// Numbers of any of C's types, in the host's byte order. A long double holds each exactly.
#pragma once

#include <stdbool.h>

typedef struct {
    char kind; // 'i', 'u' or 'f'
    int bytes;
} NumberType;

#define NUMBER_FLOAT16 ((NumberType){'f', 2})
#define NUMBER_FLOAT32 ((NumberType){'f', 4})
#define NUMBER_FLOAT64 ((NumberType){'f', 8})
// Holds every number of the other types.
#define NUMBER_EXTENDED ((NumberType){'f', sizeof(long double)})
#define NUMBER_BYTE ((NumberType){'u', 1})

static inline bool number_types_match(NumberType a, NumberType b) {
    return a.kind == b.kind && a.bytes == b.bytes;
}

// As NumPy names it: "float32", "uint8". The text is interned.
const char *number_type_name(NumberType type);

long double number_load(const void *place, NumberType type);
// Returns false for an integer type that cannot hold the value. It then stores nothing.
bool number_store(void *place, NumberType type, long double value);

// Stores the nearest number that the type holds, as a PE's conversion does: a tie goes to the even
// one, an integer saturates, and NaN becomes an integer 0.
void number_store_nearest(void *place, NumberType type, long double value);
