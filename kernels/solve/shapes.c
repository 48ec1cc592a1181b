// Which axes of a and b are the batch. Each has the batch's, or is one matrix that serves for all.
#include "kernels/common/matrix_shapes.h"
#include "kernels/solve/solve.h"
#include "models/include/driver.h"

#include <inttypes.h>

static ts_shape first_axes(ts_shape shape, int rank) {
    shape.rank = rank;
    return shape;
}

static bool shapes_match(ts_shape a, ts_shape b) {
    for (int axis = 0; a.rank == b.rank && axis < a.rank; axis++)
        if (a.sizes[axis] != b.sizes[axis])
            return false;
    return a.rank == b.rank;
}

static bool ends_in_square(ts_shape shape) {
    return shape.rank >= 2 && shape.sizes[shape.rank - 2] == shape.sizes[shape.rank - 1];
}

// Whether b has just the shape of a's diagonals.
static bool b_could_be_vectors(ts_plan *plan) {
    if (!ts_is_given(plan, "a"))
        return false;
    ts_shape a = ts_tensor_shape(plan, "a");
    return shapes_match(ts_tensor_shape(plan, "b"), first_axes(a, a.rank - 1));
}

// As in NumPy, a b of one axis is a vector, and any other is matrices. Only where that cannot be is
// it a vector for each matrix of a, which is what an earlier solve with one vector gives.
static bool b_is_vectors(ts_plan *plan) {
    if (!ts_is_given(plan, "b"))
        return false;
    ts_shape b = ts_tensor_shape(plan, "b");
    if (b.rank < 2)
        return true;
    bool is_one_square = shape_count(first_axes(b, b.rank - 2)) == 1 && ends_in_square(b);
    return b_could_be_vectors(plan) && !is_one_square;
}

static ts_shape leading_axes_of_a(ts_plan *plan) {
    if (!ts_is_given(plan, "a"))
        return (ts_shape){0};
    ts_shape a = ts_tensor_shape(plan, "a");
    return first_axes(a, a.rank - 2);
}

static ts_shape leading_axes_of_b(ts_plan *plan) {
    if (!ts_is_given(plan, "b"))
        return (ts_shape){0};
    ts_shape b = ts_tensor_shape(plan, "b");
    return first_axes(b, b.rank - (b_is_vectors(plan) ? 1 : 2));
}

ts_shape solve_leading_axes(ts_plan *plan) {
    ts_shape a = leading_axes_of_a(plan), b = leading_axes_of_b(plan);
    int rank = (int)ts_larger(a.rank, b.rank);
    return shape_of_batch(plan, shape_with_rank(shape_count(a) > 1 ? a : b, rank));
}

ts_shape solve_shape_of_a(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n");
    return shape_with_axis(shape_with_axis(solve_leading_axes(plan), n), n);
}

ts_shape solve_shape_of_x(ts_plan *plan) {
    ts_shape vectors = shape_with_axis(solve_leading_axes(plan), ts_integer(plan, "problem.n"));
    return b_is_vectors(plan) ? vectors
                              : shape_with_axis(vectors, ts_integer(plan, "problem.columns"));
}

static void read_a(ts_plan *plan) {
    ts_shape a = ts_tensor_shape(plan, "a");
    if (!ends_in_square(a))
        ts_refuse_shape(plan, "a", "but kernel solve takes square matrices, [..., n, n]");
    ts_set_size(plan, "a", "problem.n", a.sizes[a.rank - 1]);
}

static void read_b(ts_plan *plan) {
    ts_shape b = ts_tensor_shape(plan, "b");
    if (b.rank < 1)
        ts_refuse_shape(plan, "b", "but kernel solve takes [n] or [..., n, columns]");
    bool is_vectors = b_is_vectors(plan);
    int64_t last = b.sizes[b.rank - 1], rows = is_vectors ? last : b.sizes[b.rank - 2];
    int64_t n = ts_is_given(plan, "a") ? ts_integer(plan, "problem.n") : rows;
    if (rows != n)
        ts_refuse_shape(plan, "b", "so it has %" PRId64 " row%s, but a has %" PRId64 "%s", rows,
                        rows == 1 ? "" : "s", n,
                        last == n ? " (if its rows are the right-hand sides, transpose it)" : "");
    ts_set_size(plan, "b", "problem.n", rows);
    ts_set_size(plan, "b", "problem.columns", is_vectors ? 1 : last);
    if (!is_vectors && n > 1 && b_could_be_vectors(plan))
        ts_problem_note(plan, "columns",
                        "b is taken as one matrix for the whole batch (if it is a vector for each "
                        "matrix of a, give it a last axis of 1 with `shape`)");
}

static void read_batch(ts_plan *plan) {
    ts_shape a = leading_axes_of_a(plan), b = leading_axes_of_b(plan);
    int rank = (int)ts_larger(a.rank, b.rank);
    if (shape_count(a) > 1 && shape_count(b) > 1 &&
        !shapes_match(shape_with_rank(a, rank), shape_with_rank(b, rank)))
        ts_refuse_shape(plan, "b",
                        "but its leading axes are not those of a (they must be the same, unless "
                        "one of the two is a single matrix)");
    int64_t batch = ts_larger(shape_count(a), shape_count(b));
    if (batch > 1 || (ts_is_given(plan, "a") && ts_is_given(plan, "b")))
        ts_set_size(plan, shape_count(a) == batch ? "a" : "b", "problem.batch", batch);
}

void solve_read_shapes(ts_plan *plan) {
    if (ts_is_given(plan, "a"))
        read_a(plan);
    if (ts_is_given(plan, "b"))
        read_b(plan);
    read_batch(plan);
}

static ts_patch rows_of_tensor(ts_plan *plan, const char *name, int64_t columns, int64_t parts) {
    ts_buffer *buffer = ts_tensor_buffer(plan, name);
    return ts_dense(buffer, ts_buffer_words(buffer) / (columns * parts), columns, parts);
}

Solve solve_of(ts_plan *plan) {
    int64_t op = ts_integer(plan, "problem.op_a");
    Solve p = {
        .n = ts_integer(plan, "problem.n"),
        .columns = ts_integer(plan, "problem.columns"),
        .batch = ts_integer(plan, "problem.batch"),
        .parts = 1 + ts_integer(plan, "problem.complex"),
        .is_lower = ts_integer(plan, "problem.triangle") == 0,
        .is_conjugate = op == OP_ADJOINT,
    };
    p.a.whole = rows_of_tensor(plan, "a", p.n, p.parts);
    p.a.is_shared = p.a.whole.rows == p.n;
    p.a.is_transposed = op != OP_NONE;
    p.b.whole = rows_of_tensor(plan, "b", p.columns, p.parts);
    p.b.is_shared = p.b.whole.rows == p.n;
    p.x = rows_of_tensor(plan, "x", p.columns, p.parts);
    p.is_backward = p.is_lower == p.a.is_transposed;
    return p;
}
