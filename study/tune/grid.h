// All combinations of some keys' values.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GRID_MAX_AXES = 24 };

// A point's number has a digit for each axis, the first varying fastest.
typedef struct {
    int rank;
    int64_t sizes[GRID_MAX_AXES];
    bool is_ordered[GRID_MAX_AXES]; // neighbours along it are alike
} Grid;

static inline int64_t grid_stride(const Grid *grid, int axis) {
    int64_t stride = 1;
    while (axis-- > 0)
        stride *= grid->sizes[axis];
    return stride;
}

static inline int64_t grid_points(const Grid *grid) {
    return grid_stride(grid, grid->rank);
}

static inline int64_t grid_digit(const Grid *grid, int64_t point, int axis) {
    return point / grid_stride(grid, axis) % grid->sizes[axis];
}

// The point with one digit changed.
static inline int64_t grid_moved(const Grid *grid, int64_t point, int axis, int64_t digit) {
    return point + (digit - grid_digit(grid, point, axis)) * grid_stride(grid, axis);
}
