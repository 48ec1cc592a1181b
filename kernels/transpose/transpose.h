// y[b, j, i] = x[b, i, j]
#pragma once

#include "models/include/tilesim.h"

typedef struct {
    int64_t m, n, batch, element_words;
    ts_buffer *x, *y;
} Transpose;

static inline Transpose transpose_of(ts_plan *plan) {
    return (Transpose){ts_integer(plan, "problem.m"),     ts_integer(plan, "problem.n"),
                       ts_integer(plan, "problem.batch"), 1 + ts_integer(plan, "problem.complex"),
                       ts_tensor_buffer(plan, "x"),       ts_tensor_buffer(plan, "y")};
}

void transpose_plan_stream(ts_plan *plan);
