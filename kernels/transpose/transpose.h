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

// The elements of a matrix whose rows are `pitch` words apart, column by column.
static inline ts_view transpose_columns(const Transpose *p, ts_buffer *buffer, int64_t offset,
                                        int64_t rows, int64_t columns, int64_t pitch) {
    return ts_repeat(ts_matrix(buffer, offset, rows, p->element_words, pitch), columns,
                     p->element_words);
}

void transpose_plan_stream(ts_plan *plan);
void transpose_plan_blocked(ts_plan *plan);
