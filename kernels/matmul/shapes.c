#include "kernels/matmul/shapes.h"

#include <inttypes.h>

// A factor's name and keys.
typedef struct {
    const char *name, *op, *lines, *matrices;
    bool terms_come_first; // unless it is transposed
} FactorKeys;

static const FactorKeys a_keys = {"a", "problem.op_a", "problem.m", "problem.a_batch", false};
static const FactorKeys b_keys = {"b", "problem.op_b", "problem.n", "problem.b_batch", true};

static bool terms_come_first(ts_plan *plan, const FactorKeys *factor) {
    return factor->terms_come_first == (ts_integer(plan, factor->op) == OP_NONE);
}

static bool is_vector(ts_plan *plan, const char *name) {
    return ts_is_given(plan, name) && ts_tensor_shape(plan, name).rank == 1;
}

// ---- The batch ----

ts_shape matmul_leading_axes(ts_plan *plan, const char *name) {
    ts_shape shape = ts_tensor_shape(plan, name);
    shape.rank = (int)ts_larger(shape.rank - 2, 0);
    return shape;
}

static ts_shape given_leading_axes(ts_plan *plan, const char *name) {
    return ts_is_given(plan, name) ? matmul_leading_axes(plan, name) : (ts_shape){0};
}

// Axes are matched from the last, and one that is missing or 1 long serves for any length.
static ts_shape broadcast_given_axes(ts_plan *plan) {
    ts_shape a = given_leading_axes(plan, "a"), b = given_leading_axes(plan, "b");
    ts_shape both = a.rank > b.rank ? a : b;
    for (int back = 1; back <= ts_smaller(a.rank, b.rank); back++) {
        int64_t of_a = a.sizes[a.rank - back], of_b = b.sizes[b.rank - back];
        if (of_a != of_b && of_a > 1 && of_b > 1)
            ts_refuse_shape(plan, "b",
                            "so its batch has an axis of %" PRId64
                            " where that of a has one of %" PRId64
                            " (they must be equal, or one of them 1)",
                            of_b, of_a);
        both.sizes[both.rank - back] = ts_larger(of_a, of_b);
    }
    return both;
}

ts_shape matmul_batch_axes(ts_plan *plan) {
    return shape_of_batch(plan, broadcast_given_axes(plan));
}

// ---- Inputs that are given ----

// A vector is one line, whether or not it is transposed.
static int64_t terms_of(ts_plan *plan, const FactorKeys *factor) {
    ts_shape shape = ts_tensor_shape(plan, factor->name);
    if (shape.rank == 0)
        ts_refuse_shape(plan, factor->name,
                        "but matmul takes a vector or matrices (`multiply` scales by a number)");
    return shape.sizes[shape.rank - 1 - (shape.rank > 1 && terms_come_first(plan, factor))];
}

static void read_factor(ts_plan *plan, const FactorKeys *factor) {
    int64_t terms = terms_of(plan, factor);
    int64_t matrices = shape_count(matmul_leading_axes(plan, factor->name));
    int64_t lines = shape_count(ts_tensor_shape(plan, factor->name)) / matrices / terms;
    ts_set_size(plan, factor->name, factor->lines, lines);
    ts_set_size(plan, factor->name, "problem.k", terms);
    ts_set_size(plan, factor->name, factor->matrices, matrices);
}

static void expect_equal_terms(ts_plan *plan) {
    int64_t of_a = terms_of(plan, &a_keys), of_b = terms_of(plan, &b_keys);
    if (of_a != of_b)
        ts_refuse_shape(plan, "b",
                        "so k is %" PRId64 ", but input a makes it %" PRId64
                        " (problem.op_a and op_b say whether a factor is transposed)",
                        of_b, of_a);
}

void matmul_read_shapes(ts_plan *plan) {
    bool has_a = ts_is_given(plan, "a"), has_b = ts_is_given(plan, "b");
    if (has_a && has_b)
        expect_equal_terms(plan);
    if (has_a)
        read_factor(plan, &a_keys);
    if (has_b)
        read_factor(plan, &b_keys);
    // One given matrix may still serve for a batch of the other factor.
    int64_t batch = shape_count(broadcast_given_axes(plan));
    bool a_has_all = shape_count(given_leading_axes(plan, "a")) == batch;
    if (batch > 1 || (has_a && has_b))
        ts_set_size(plan, a_has_all ? "a" : "b", "problem.batch", batch);
}

// ---- Keys ----

static void expect_one_or_all(ts_plan *plan, const FactorKeys *factor) {
    int64_t matrices = ts_integer(plan, factor->matrices);
    int64_t batch = ts_integer(plan, "problem.batch");
    if (!ts_is_given(plan, factor->name) && matrices != 1 && matrices != batch)
        ts_refuse(plan, factor->matrices,
                  "%s is %" PRId64 ", but must be 1 or problem.batch, which is %" PRId64,
                  factor->matrices, matrices, batch);
}

static void expect_blocks_along_rows(ts_plan *plan, const FactorKeys *factor) {
    if (ts_block_of(ts_type_of(plan, "problem.type")) > 1 &&
        ts_integer(plan, factor->op) != OP_NONE)
        ts_refuse(plan, factor->op,
                  "block floating point shares exponents along rows, so %s must be none (transpose "
                  "%s before it is converted)",
                  factor->op, factor->name);
}

void matmul_validate(ts_plan *plan) {
    expect_one_or_all(plan, &a_keys);
    expect_one_or_all(plan, &b_keys);
    int64_t batch = ts_integer(plan, "problem.batch");
    if (batch > 1 && ts_integer(plan, a_keys.matrices) == 1 &&
        ts_integer(plan, b_keys.matrices) == 1)
        ts_refuse(plan, "problem.batch",
                  "problem.batch is %" PRId64
                  ", but a and b are one matrix each (leave out a_batch or b_batch)",
                  batch);

    expect_blocks_along_rows(plan, &a_keys);
    expect_blocks_along_rows(plan, &b_keys);
    bool has_blocks = ts_block_of(ts_type_of(plan, "problem.type")) > 1 ||
                      ts_block_of(ts_type_of(plan, "problem.output_type")) > 1;
    if (has_blocks && is_vector(plan, "b"))
        ts_refuse_shape(plan, "b",
                        "but block floating point shares exponents along rows, so b cannot be a "
                        "vector (use float16 or bfloat16)");
}

// ---- Tensors that are not given ----

static ts_shape shape_of_factor(ts_plan *plan, const FactorKeys *factor) {
    bool is_batched = ts_integer(plan, factor->matrices) > 1;
    ts_shape shape = is_batched ? matmul_batch_axes(plan) : (ts_shape){0};
    int64_t lines = ts_integer(plan, factor->lines), terms = ts_integer(plan, "problem.k");
    return terms_come_first(plan, factor) ? shape_with_axis(shape_with_axis(shape, terms), lines)
                                          : shape_with_axis(shape_with_axis(shape, lines), terms);
}

ts_shape matmul_shape_of_a(ts_plan *plan) {
    return shape_of_factor(plan, &a_keys);
}

ts_shape matmul_shape_of_b(ts_plan *plan) {
    return shape_of_factor(plan, &b_keys);
}

ts_shape matmul_shape_of_c(ts_plan *plan) {
    ts_shape shape = matmul_batch_axes(plan);
    if (!is_vector(plan, "a"))
        shape = shape_with_axis(shape, ts_integer(plan, "problem.m"));
    if (!is_vector(plan, "b"))
        shape = shape_with_axis(shape, ts_integer(plan, "problem.n"));
    return shape;
}
