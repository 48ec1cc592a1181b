// A batch of dot products: c[row] is the sum of a[row, i] b[row, i].
#pragma once

#include "models/include/tilesim.h"

// Words are summed in runs, because one long sum of 32-bit floats loses its small terms.
enum { DOT_RUN_WORDS = 1024 };

typedef struct {
    int64_t n, batch;
    ts_buffer *a, *b, *c;
    ts_number_type type, sum_type;
} Dot;

static inline Dot dot_of(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n");
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Dot){n,
                 ts_integer(plan, "problem.batch"),
                 ts_tensor_buffer(plan, "a"),
                 ts_tensor_buffer(plan, "b"),
                 ts_tensor_buffer(plan, "c"),
                 type,
                 ts_sum_type(type, n, 2)};
}

// Piece `index` of a span that is cut into pieces of `size`.
static inline ts_span dot_piece(ts_span whole, int64_t size, int64_t index) {
    return ts_within(whole, ts_piece(whole.count, size, index));
}

void dot_plan_stream(ts_plan *plan);
void dot_plan_blocked(ts_plan *plan);
