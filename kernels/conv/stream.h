// The sizes of the systolic convolution.
#pragma once

#include "kernels/conv/conv.h"

typedef struct {
    Conv conv;
    int64_t r, lines;
    int64_t chunk; // the outputs that go through all their passes together
    int64_t block; // words in a token of a ring
} ConvArray;

ConvArray conv_array_of(ts_plan *plan);
// Of the grid into which the lines are folded.
int64_t conv_array_columns(ts_plan *plan, const ConvArray *array);
