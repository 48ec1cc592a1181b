// Cutting c among clusters and PEs, for both blocked schedules.
#pragma once

#include "kernels/common/sizes.h"
#include "models/include/tilesim_strips.h"

typedef struct {
    int64_t down, across;
} Grid;

typedef struct {
    int64_t rows, columns;
} Extent;

// The grid of at most `parts` that leaves the least work to its busiest part, then the least to
// read.
Grid matmul_best_grid(int64_t rows, int64_t columns, int64_t parts);

// The edge of the smallest piece of a matrix that is worth cutting out: whole tiles of the matrix
// unit, and whole blocks of block floating point.
int64_t matmul_granule(ts_plan *plan);

// Of the parts that a length is cut into, in whole granules.
static inline int64_t matmul_longest_part(int64_t length, int64_t parts, int64_t granule) {
    return ts_smaller(size_rounded_up(ts_divide_up(length, parts), granule), length);
}

static inline Extent matmul_largest_cell(Extent whole, Grid grid, int64_t granule) {
    return (Extent){matmul_longest_part(whole.rows, grid.down, granule),
                    matmul_longest_part(whole.columns, grid.across, granule)};
}
