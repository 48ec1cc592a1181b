// The thin QR factorisation a = q r, of each matrix [m, n] of a batch, with m >= n.
#pragma once

#include "kernels/common/given_keys.h"
#include "models/include/tilesim_strips.h"

typedef struct {
    int64_t batch, m, n;
    int64_t width;        // words of an element: 2 if it is complex
    ts_buffer *a, *r, *q; // q is NULL unless it is wanted
} Qr;

static inline Qr qr_of(ts_plan *plan) {
    return (Qr){ts_integer(plan, "problem.batch"),
                ts_integer(plan, "problem.m"),
                ts_integer(plan, "problem.n"),
                1 + ts_integer(plan, "problem.complex"),
                ts_tensor_buffer(plan, "a"),
                ts_tensor_buffer(plan, "r"),
                ts_integer(plan, "problem.form_q") ? ts_tensor_buffer(plan, "q") : NULL};
}

// A lone matrix with a `placement` has the most tasks that its style can: panels on every cluster,
// or the largest array.
static inline bool qr_keeps_all_tasks(ts_plan *plan, const Qr *qr) {
    return qr->batch == 1 && placement_is_given(plan);
}

static inline ts_span qr_between(int64_t first, int64_t end) {
    return (ts_span){first, ts_larger(end - first, 0)};
}

// Some rows and columns of a matrix whose rows are `pitch` elements long.
static inline ts_view qr_patch(const Qr *qr, ts_buffer *matrix, int64_t pitch, ts_span rows,
                               ts_span columns) {
    return ts_matrix(matrix, (rows.first * pitch + columns.first) * qr->width, rows.count,
                     columns.count * qr->width, pitch * qr->width);
}

void qr_plan_stream(ts_plan *plan);
void qr_plan_blocked(ts_plan *plan);
void qr_check(ts_plan *plan);
void qr_align_expected(ts_plan *plan);
