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
    bool conjugates = work->conjugates;
    ts_word parts[2];
    ts_operand real = ts_reg(&parts[0]), imaginary = ts_reg(&parts[1]);
    ts_step steps[6] = {
        TS_STEP(TS_MUL, real, a_re, b_re),
        TS_STEP(TS_MUL, imaginary, a_im, b_re),
        TS_STEP(conjugates ? TS_FMA : TS_FMS, real, a_im, b_im, real),
        TS_STEP(conjugates ? TS_FMS : TS_FMA, imaginary, a_re, b_im, imaginary),
    };
    // A real product is the first step alone. The last step of each part stores it.
    int64_t length = result.parts * result.parts;
    for (int part = 0; work->scale != 1 && part < result.parts; part++)
        steps[length++] = TS_STEP(TS_MUL, ts_to(NULL), ts_reg(&parts[part]),
                                  ts_each(ts_constant(task, work->scale)));
    for (int part = 0; part < result.parts; part++)
        steps[length - result.parts + part].result = ts_in(ts_patch_part(result, part));
    ts_stream(task, count, steps, (int)length);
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
        .scale = ts_number(plan, "problem.scale"),
        .compute = multiply,
    };
}

static void plan_work(ts_plan *plan) {
    elementwise_plan(plan, work_of(plan));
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
    int64_t parts = 1 + ts_integer(plan, "problem.complex"), b_step = b_n > 1 ? parts : 0;
    double sign = ts_integer(plan, "problem.conjugate") ? -1 : 1;
    double scale = ts_number(plan, "problem.scale");
    double underflow = ts_rounding(2, 0) * fmax(fabs(scale), 1);
    double rounding = ts_rounding(scale == 1 ? 2 : 4, 1);
    const ts_buffer *a = ts_tensor_buffer(plan, "a"), *b = ts_tensor_buffer(plan, "b");
    const ts_buffer *c = ts_tensor_buffer(plan, "c");
    bool is_exact = ts_is_integer(ts_buffer_type(a));
    for (int64_t row = 0, at = 0; row < ts_integer(plan, "problem.batch"); row++) {
        int64_t b_first = row_of_b(plan, row) * b_n * parts;
        for (int64_t j = 0; j < n; j++, at += parts) {
            double x[2] = {0}, y[2] = {0};
            ts_read_numbers(plan, a, at, parts, x);
            ts_read_numbers(plan, b, b_first + j * b_step, parts, y);
            y[1] *= sign;
            double size = (fabs(x[0]) + fabs(x[1])) * (fabs(y[0]) + fabs(y[1]));
            double tolerance = is_exact ? ts_fixed_rounding(2, size) * fabs(scale)
                                        : rounding * size * fabs(scale) + underflow;
            ts_expect_stored(plan, c, at, (x[0] * y[0] - x[1] * y[1]) * scale, tolerance);
            if (parts == 2)
                ts_expect_stored(plan, c, at + 1, (x[1] * y[0] + x[0] * y[1]) * scale, tolerance);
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
            ELEMENTWISE_SCALE_KEY("Multiplies each product before it is rounded"),
            {0},
        },
    .mapping = elementwise_mapping,
    .inputs = (const ts_tensor[]){{"a", "batch..., n", TS_EITHER, .help = "The first factor"},
                                  {"b", "b_batch..., b_n", TS_EITHER,
                                   .help = "Each axis, from the last, is as long as a's, or 1"},
                                  {0}},
    .outputs = (const ts_tensor[]){{"c", "batch..., n", TS_EITHER, .help = "The product"}, {0}},
    .stream = plan_work,
    .blocked = plan_work,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
    .types = TS_USUAL_TYPES,
    .time_ignores_values = true,
};
