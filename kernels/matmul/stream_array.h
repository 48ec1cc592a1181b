// The size of the systolic multiply's arrays. stream.c has the picture.
#pragma once

#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"

typedef struct {
    Matmul problem;
    int64_t r, block;
    int64_t copies, copies_across; // of the array, and how many of them lie side by side
    Grid phases;                   // of one product
    int64_t steps;                 // tokens of a or b in a phase
    bool overlaps;                 // a result can wait in its channel while the next phase starts
} Array;

const Array *matmul_array_new(ts_plan *plan);
