// The shapes of a multiply's tensors, which are those of numpy.matmul.
#pragma once

#include "kernels/common/matrix_shapes.h"

void matmul_read_shapes(ts_plan *plan);
void matmul_validate(ts_plan *plan);

ts_shape matmul_shape_of_a(ts_plan *plan);
ts_shape matmul_shape_of_b(ts_plan *plan);
ts_shape matmul_shape_of_c(ts_plan *plan);

// The axes that come before those of the input's matrices, and the same of c.
ts_shape matmul_leading_axes(ts_plan *plan, const char *name);
ts_shape matmul_batch_axes(ts_plan *plan);
