#include "kernels/common/any_shape.h"

ts_shape any_shape_from_keys(ts_plan *plan) {
    return (ts_shape){3,
                      {ts_integer(plan, "problem.batch"), ts_integer(plan, "problem.m"),
                       ts_integer(plan, "problem.n")}};
}

void any_shape_read(ts_plan *plan, const char *name) {
    if (!ts_is_given(plan, name))
        return;
    ts_shape shape = ts_tensor_shape(plan, name);
    int rank = shape.rank;
    if (rank == 0)
        ts_refuse_shape(plan, name, "but it needs an axis (`shape: [1]` gives it one)");
    ts_set_size(plan, name, "problem.n", shape.sizes[rank - 1]);
    ts_set_size(plan, name, "problem.m", rank > 1 ? shape.sizes[rank - 2] : 1);
    ts_set_size(plan, name, "problem.batch", ts_shape_product(shape, 0, rank - 2));
}
