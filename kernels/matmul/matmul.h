// The matrix multiply c = a b, for a [m, k] and b [k, n].
#pragma once

#include "models/include/tilesim.h"

typedef struct {
    int64_t m, n, k;
    ts_buffer *a, *b, *c;
} Matmul;

static inline Matmul matmul_of(ts_plan *plan) {
    return (Matmul){ts_integer(plan, "problem.m"), ts_integer(plan, "problem.n"),
                    ts_integer(plan, "problem.k"), ts_tensor_buffer(plan, "a"),
                    ts_tensor_buffer(plan, "b"),   ts_tensor_buffer(plan, "c")};
}

// Some rows and columns of a matrix whose rows are `pitch` long.
static inline ts_view matmul_patch(ts_buffer *matrix, int64_t pitch, ts_span rows,
                                   ts_span columns) {
    return ts_matrix(matrix, rows.first * pitch + columns.first, rows.count, columns.count, pitch);
}

void matmul_plan_stream(ts_plan *plan);
void matmul_plan_blocked(ts_plan *plan);
