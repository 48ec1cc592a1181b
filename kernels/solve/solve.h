// The triangular solve op(a) x = b, for each matrix of a batch.
#pragma once

#include "kernels/common/triangular_steps.h"

typedef struct {
    int64_t n, columns, batch, parts;
    Stack a; // transposed, it is op(a) but for the conjugate
    Stack b;
    ts_patch x;        // the rows of all its matrices
    bool is_lower;     // the triangle of a that is read
    bool is_conjugate; // op(a) is the adjoint
    bool is_backward;  // op(a) is upper triangular, so its last row is solved first
} Solve;

Solve solve_of(ts_plan *plan);

static inline Conjugation solve_conjugation(const Solve *p) {
    return p->is_conjugate ? CONJUGATE_LEFT : CONJUGATE_NEITHER;
}

// One matrix of a stack, oriented.
static inline ts_patch solve_matrix(const Solve *p, const Stack *stack, int64_t index) {
    ts_span rows = {stack->is_shared ? 0 : index * p->n, p->n};
    return stack_oriented(stack, rows_of_patch(stack->whole, rows));
}

void solve_read_shapes(ts_plan *plan);
// The axes before those of a matrix, in x.
ts_shape solve_leading_axes(ts_plan *plan);
ts_shape solve_shape_of_a(ts_plan *plan);
// Also that of a b which is not given.
ts_shape solve_shape_of_x(ts_plan *plan);

void solve_plan_stream(ts_plan *plan);
void solve_plan_blocked(ts_plan *plan);
void solve_check(ts_plan *plan);
