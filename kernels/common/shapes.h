// Arithmetic on shapes.
#pragma once

#include "models/include/tilesim.h"

static inline int64_t shape_count(ts_shape shape) {
    return ts_shape_product(shape, 0, shape.rank);
}

// Past the most axes it goes on counting, for which the shape is refused.
static inline ts_shape shape_with_axis(ts_shape shape, int64_t size) {
    if (shape.rank < TS_MAX_RANK)
        shape.sizes[shape.rank] = size;
    shape.rank++;
    return shape;
}

// With axes of 1 in front, since axes are matched from the last.
static inline ts_shape shape_with_rank(ts_shape shape, int rank) {
    ts_shape longer = {.rank = rank};
    int added = rank - shape.rank;
    for (int axis = 0; axis < rank; axis++)
        longer.sizes[axis] = axis < added ? 1 : shape.sizes[axis - added];
    return longer;
}
