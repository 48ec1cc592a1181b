// Numbers of any of C's types, in the host's byte order. A long double holds each exactly.
#pragma once

#include <stdbool.h>

typedef struct {
    char kind; // 'i', 'u' or 'f'
    int bytes;
} NumberType;

long double number_load(const void *place, NumberType type);
// Returns false for an integer type that cannot hold the value. It then stores nothing.
bool number_store(void *place, NumberType type, long double value);
