#include "kernels/reduce/reduction.h"

ReduceOp reduce_op_of(ts_plan *plan) {
    return (ReduceOp)ts_integer(plan, "problem.op");
}

Reduction reduction_of(ts_plan *plan) {
    ts_shape x = ts_tensor_shape(plan, "x");
    int axis = ts_axis_of(plan, "x", "problem.axis");
    ts_number_type type = ts_type_of(plan, "problem.type");
    int64_t terms = x.sizes[axis];
    bool is_max = reduce_op_of(plan) == REDUCE_MAX;
    return (Reduction){
        .outer = ts_shape_product(x, 0, axis),
        .terms = terms,
        .inner = ts_shape_product(x, axis + 1, x.rank),
        .parts = 1 + ts_integer(plan, "problem.complex"),
        .x = ts_tensor_buffer(plan, "x"),
        .y = ts_tensor_buffer(plan, "y"),
        .combine = is_max ? TS_MAX : TS_ADD,
        .scale = reduce_op_of(plan) == REDUCE_MEAN ? 1 / (double)terms : 1,
        .sum_type = is_max ? type : ts_sum_type(type, terms, 1),
    };
}
