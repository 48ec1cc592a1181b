#include "kernels/common/elementwise.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_AXES = 8 };

static void multiply(ts_task *task, const Elementwise *work, ts_patch result,
                     const ts_patch *operands) {
    int64_t count = result.rows * result.columns;
    ts_operand a_re = ts_in(ts_patch_part(operands[0], 0)),
               a_im = ts_in(ts_patch_part(operands[0], 1));
    ts_operand b_re = ts_in(ts_patch_part(operands[1], 0)),
               b_im = ts_in(ts_patch_part(operands[1], 1));
    ts_operand c_re = ts_in(ts_patch_part(result, 0)), c_im = ts_in(ts_patch_part(result, 1));
    if (result.parts == 1) {
        TS_APPLY(task, count, TS_MUL, c_re, a_re, b_re);
        return;
    }
    bool conjugates = work->conjugates;
    ts_word real, imaginary;
    const ts_step steps[] = {
        TS_STEP(TS_MUL, ts_reg(&real), a_re, b_re),
        TS_STEP(TS_MUL, ts_reg(&imaginary), a_im, b_re),
        TS_STEP(conjugates ? TS_FMA : TS_FMS, c_re, a_im, b_im, ts_reg(&real)),
        TS_STEP(conjugates ? TS_FMS : TS_FMA, c_im, a_re, b_im, ts_reg(&imaginary)),
    };
    ts_stream(task, count, steps, TS_COUNT(steps));
}

static void expect_broadcast(ts_plan *plan) {
    for (int axis = 0; axis < MOST_AXES; axis++) {
        int64_t a = ts_tensor_axis(plan, "a", axis), b = ts_tensor_axis(plan, "b", axis);
        if (b != a && b != 1)
            ts_refuse(plan, "problem.",
                      "b cannot be broadcast over a: on axis %d, a has %" PRId64
                      " and b has %" PRId64 "%s",
                      -1 - axis, a, b, a == 1 ? " (make a the larger one)" : "");
    }
}

static int64_t row_of_b(ts_plan *plan, int64_t row) {
    int64_t found = 0;
    for (int64_t axis = 1, stride = 1; row > 0; axis++) {
        int64_t a = ts_tensor_axis(plan, "a", (int)axis), b = ts_tensor_axis(plan, "b", (int)axis);
        found += row % a % b * stride;
        stride *= b;
        row /= a;
    }
    return found;
}

static Elementwise work_of(ts_plan *plan) {
    expect_broadcast(plan);
    ts_patch a = ts_tensor_patch(plan, "a"), b = ts_tensor_patch(plan, "b");
    int64_t *b_rows = b.rows != a.rows ? ts_host_memory(plan, a.rows, sizeof *b_rows) : NULL;
    for (int64_t row = 0; b_rows && b.rows > 1 && row < a.rows; row++)
        b_rows[row] = row_of_b(plan, row);
    return (Elementwise){
        .output = ts_tensor_patch(plan, "c"),
        .run = b_rows && b.rows > 1 ? ts_tensor_axis(plan, "a", 1) : a.rows,
        .operand_count = 2,
        .operands = {{a, .step = 1}, {b, .step = b.columns > 1, .rows = b_rows}},
        .conjugates = ts_integer(plan, "problem.conjugate"),
        .compute = multiply,
    };
}

static void plan_stream(ts_plan *plan) {
    elementwise_plan_stream(plan, work_of(plan));
}

static void plan_blocked(ts_plan *plan) {
    elementwise_plan_blocked(plan, work_of(plan));
}

static int64_t useful_operations(ts_plan *plan) {
    return ts_integer(plan, "problem.batch") * ts_integer(plan, "problem.n") *
           (ts_integer(plan, "problem.complex") ? 6 : 1);
}

static int64_t w(ts_plan *plan) {
    return ts_integer(plan, "problem.complex") ? 4 : 2;
}

static void check(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n"), b_n = ts_tensor_axis(plan, "b", 0);
    int64_t parts = 1 + ts_integer(plan, "problem.complex");
    int64_t b_step = b_n > 1 ? parts : 0;
    double sign = ts_integer(plan, "problem.conjugate") ? -1 : 1;
    double underflow = ts_rounding(2, 0), rounding = ts_rounding(2, 1);
    const float *a = ts_tensor_values(plan, "a"), *c = ts_tensor_values(plan, "c");
    for (int64_t row = 0; row < ts_integer(plan, "problem.batch"); row++) {
        const float *b = ts_tensor_values(plan, "b") + row_of_b(plan, row) * b_n * parts;
        for (int64_t j = 0; j < n; j++, a += parts, c += parts, b += b_step) {
            double a_re = a[0], a_im = parts == 2 ? a[1] : 0;
            double b_re = b[0], b_im = parts == 2 ? sign * b[1] : 0;
            double size = (fabs(a_re) + fabs(a_im)) * (fabs(b_re) + fabs(b_im));
            const double product[] = {a_re * b_re - a_im * b_im, a_im * b_re + a_re * b_im};
            ts_expect_words(plan, c, product, parts, rounding * size + underflow);
        }
    }
}

const ts_kernel multiply_kernel = {
    .name = "multiply",
    .summary = "Element-wise product, with b broadcast over a as in NumPy",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Elements in a row of a", .preset = "4096", .minimum = 1},
            {"batch", TS_INTEGER, "Rows of a", .preset = "1", .minimum = 1},
            {"b_n", TS_INTEGER, "Elements in a row of b: n or 1", .follows = "n", .minimum = 1},
            {"b_batch", TS_INTEGER, "Rows of b", .preset = "1", .minimum = 1},
            {"complex", TS_BOOLEAN, "Whether a and b are complex", .preset = "false"},
            {"conjugate", TS_BOOLEAN, "Take b's conjugate, as a matched filter does",
             .preset = "false"},
            {0},
        },
    .mapping = elementwise_mapping,
    .inputs = (const ts_tensor[]){{"a", "batch..., n", TS_EITHER, .help = "The first factor"},
                                  {"b", "b_batch..., b_n", TS_EITHER,
                                   .help = "Each axis, from the last, is as long as a's, or 1"},
                                  {0}},
    .outputs = (const ts_tensor[]){{"c", "batch..., n", TS_EITHER, .help = "The product"}, {0}},
    .stream = plan_stream,
    .blocked = plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
};
