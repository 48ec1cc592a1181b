// The matrix multiply c = a b, for a [m, k] and b [k, n].
#pragma once

#include "models/include/tilesim.h"

typedef struct {
    int64_t m, n, k;
    ts_buffer *a, *b, *c;
    ts_number_type type, output_type, sum_type;
} Matmul;

static inline Matmul matmul_of(ts_plan *plan) {
    int64_t k = ts_integer(plan, "problem.k");
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Matmul){
        .m = ts_integer(plan, "problem.m"),
        .n = ts_integer(plan, "problem.n"),
        .k = k,
        .a = ts_tensor_buffer(plan, "a"),
        .b = ts_tensor_buffer(plan, "b"),
        .c = ts_tensor_buffer(plan, "c"),
        .type = type,
        .output_type = ts_type_of(plan, "problem.output_type"),
        .sum_type =
            ts_is_integer(type) ? ts_sum_type(type, k, 2) : ts_type_of(plan, "problem.sum_type"),
    };
}

// Whether its sums lose bits while they wait for their next terms.
static inline bool matmul_narrows_sums(const Matmul *p) {
    return !ts_is_integer(p->type) && p->sum_type != TS_FLOAT32;
}

// The runs of terms that a blocked multiply adds to its sums in turn.
typedef struct {
    int64_t terms, most_terms;
    // The terms that each cluster holds of a resident a, and of a resident b, or 0. No step goes
    // from one cluster's to the next's.
    int64_t held_terms[2];
} Steps;

static inline ts_span matmul_step_from(const Steps *steps, int64_t first) {
    int64_t count = ts_smaller(steps->most_terms, steps->terms - first);
    for (int i = 0; i < TS_COUNT(steps->held_terms); i++)
        if (steps->held_terms[i])
            count = ts_smaller(count, steps->held_terms[i] - first % steps->held_terms[i]);
    return (ts_span){first, count};
}

// Some rows and columns of a matrix whose rows are `pitch` long.
static inline ts_view matmul_patch(ts_buffer *matrix, int64_t pitch, ts_span rows,
                                   ts_span columns) {
    return ts_matrix(matrix, rows.first * pitch + columns.first, rows.count, columns.count, pitch);
}

void matmul_plan_stream(ts_plan *plan);
void matmul_plan_blocked(ts_plan *plan);
void matmul_plan_multicast(ts_plan *plan);

// Once the plan has been made.
Steps matmul_blocked_steps(ts_plan *plan);
Steps matmul_multicast_steps(ts_plan *plan);
void matmul_check(ts_plan *plan);
