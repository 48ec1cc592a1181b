#include "kernels/common/permutation.h"

static int64_t elements_from(const Permutation *permutation, int first_axis) {
    int64_t elements = 1;
    for (int axis = first_axis; axis < permutation->rank; axis++)
        elements *= permutation->axes[axis].size;
    return elements;
}

// Works out the rest from the axes.
static Permutation as_matrices(Permutation p, int64_t parts) {
    int last = p.rank - 1;
    p.turns = p.axes[last].x_stride != 1;
    p.down = last - 1;
    while (p.turns && p.axes[p.down].x_stride != 1)
        p.down--;
    int64_t elements = elements_from(&p, 0);
    int64_t x_columns = p.axes[p.turns ? last : p.down].x_stride;
    int64_t y_columns = elements_from(&p, p.down + 1);
    p.x = ts_dense(p.x.buffer, elements / x_columns, x_columns, parts);
    p.y = ts_dense(p.y.buffer, elements / y_columns, y_columns, parts);
    return p;
}

Permutation permutation_of(ts_plan *plan, ts_shape shape, ts_list order) {
    Permutation p = {.x = ts_tensor_patch(plan, "x"), .y = ts_tensor_patch(plan, "y")};
    int64_t row = 1; // y's last axis that is longer than 1
    for (int i = 0; i < shape.rank; i++) {
        int source = (int)order.items[i];
        PermutedAxis axis = {shape.sizes[source], ts_shape_product(shape, source + 1, shape.rank)};
        if (axis.size == 1)
            continue;
        row = axis.size;
        if (p.rank > 0 && p.axes[p.rank - 1].x_stride == axis.size * axis.x_stride)
            axis.size *= p.axes[--p.rank].size;
        p.axes[p.rank++] = axis;
    }
    // What is left of one that moves nothing is a copy of rows.
    if (p.rank < 2) {
        p.axes[0] = (PermutedAxis){elements_from(&p, 0) / row, row};
        p.axes[1] = (PermutedAxis){row, 1};
        p.rank = 2;
    }
    return as_matrices(p, p.x.parts);
}

Permutation permutation_of_runs(Permutation permutation) {
    int64_t run = permutation.axes[--permutation.rank].size;
    for (int axis = 0; axis < permutation.rank; axis++)
        permutation.axes[axis].x_stride /= run;
    return as_matrices(permutation, permutation.x.parts * run);
}

// The index in x of an element of y.
static int64_t source_of(const Permutation *p, int64_t row, int64_t column) {
    int64_t index = row * p->y.columns + column, source = 0;
    for (int axis = p->rank; axis-- > 0;) {
        source += index % p->axes[axis].size * p->axes[axis].x_stride;
        index /= p->axes[axis].size;
    }
    return source;
}

static ts_span from_to(int64_t first, int64_t last) {
    return (ts_span){first, last - first + 1};
}

ts_region permutation_source(const Permutation *permutation, ts_region region) {
    int64_t first = source_of(permutation, region.rows.first, region.columns.first);
    int64_t last = source_of(permutation, ts_end(region.rows) - 1, ts_end(region.columns) - 1);
    int64_t columns = permutation->x.columns;
    return (ts_region){from_to(first / columns, last / columns),
                       from_to(first % columns, last % columns)};
}
