// The shapes of batches of matrices, for `matmul` and `solve`.
#pragma once

#include "kernels/common/shapes.h"

// What `op_a` or `op_b` does to the last two axes.
typedef enum { OP_NONE, OP_TRANSPOSE, OP_ADJOINT } MatrixOp;

#define MATRIX_OP_KEY(name, help)                                                                  \
    { name, TS_CHOICE, help, .preset = "none", .choices = "none, transpose, adjoint" }

// The axes that the files give the batch or, if they give it none, one of `problem.batch`.
static inline ts_shape shape_of_batch(ts_plan *plan, ts_shape given) {
    int64_t batch = ts_integer(plan, "problem.batch");
    return shape_count(given) == batch ? given : (ts_shape){1, {batch}};
}
