// The Cholesky factorisation a = l l*, of each matrix of a [..., n, n].
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    int64_t n, batch, parts;
    ts_patch a, l; // the rows of all their matrices
} Cholesky;

static inline Cholesky cholesky_of(ts_plan *plan) {
    ts_patch a = ts_tensor_patch(plan, "a");
    return (Cholesky){a.columns, a.rows / a.columns, a.parts, a, ts_tensor_patch(plan, "l")};
}

void cholesky_plan_stream(ts_plan *plan);
void cholesky_plan_blocked(ts_plan *plan);
void cholesky_check(ts_plan *plan);
