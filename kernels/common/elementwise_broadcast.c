// NumPy's broadcasting: axes are matched from the last, and one that is 1 long or missing repeats.
#include "kernels/common/elementwise.h"

#include "kernels/common/shapes.h"

#include <inttypes.h>

typedef struct {
    ts_shape a, b, c; // all of one rank
} Shapes;

static Shapes shapes_of(ts_plan *plan) {
    ts_shape a = ts_tensor_shape(plan, "a"), b = ts_tensor_shape(plan, "b");
    int rank = (int)ts_larger(a.rank, b.rank);
    Shapes shapes = {shape_with_rank(a, rank), shape_with_rank(b, rank), {.rank = rank}};
    for (int axis = rank; axis-- > 0;) {
        int64_t in_a = shapes.a.sizes[axis], in_b = shapes.b.sizes[axis];
        if (in_a != in_b && in_a != 1 && in_b != 1)
            ts_refuse(plan, "problem.",
                      "a and b cannot be broadcast together: on axis %d, a has %" PRId64
                      " and b has %" PRId64 " (they must be equal, or one of them 1)",
                      axis - rank, in_a, in_b);
        shapes.c.sizes[axis] = ts_larger(in_a, in_b);
    }
    return shapes;
}

ts_shape elementwise_broadcast_shape(ts_plan *plan) {
    return shapes_of(plan).c;
}

// The row of an operand that a row of c takes.
static int64_t row_taken(ts_shape operand, ts_shape c, int64_t row) {
    int64_t taken = 0, stride = 1;
    for (int axis = c.rank - 2; row > 0; axis--) {
        taken += row % c.sizes[axis] % operand.sizes[axis] * stride;
        stride *= operand.sizes[axis];
        row /= c.sizes[axis];
    }
    return taken;
}

static Operand operand_of(ts_plan *plan, const char *name, ts_shape shape, ts_shape c) {
    ts_patch whole = ts_tensor_patch(plan, name), output = ts_tensor_patch(plan, "c");
    int64_t *rows =
        whole.rows != output.rows ? ts_host_memory(plan, output.rows, sizeof *rows) : NULL;
    for (int64_t row = 0; rows && whole.rows > 1 && row < output.rows; row++)
        rows[row] = row_taken(shape, c, row);
    return (Operand){whole, .step = whole.columns == output.columns, .rows = rows};
}

// The rows of c up to the first axis on which an operand starts or stops repeating.
static int64_t run_of(Shapes shapes) {
    int64_t run = 1;
    bool a_repeated = false, b_repeated = false;
    for (int axis = shapes.c.rank - 2; axis >= 0; axis--) {
        if (shapes.c.sizes[axis] == 1)
            continue;
        bool a_repeats = shapes.a.sizes[axis] == 1, b_repeats = shapes.b.sizes[axis] == 1;
        if (run > 1 && (a_repeats != a_repeated || b_repeats != b_repeated))
            break;
        run *= shapes.c.sizes[axis];
        a_repeated = a_repeats;
        b_repeated = b_repeats;
    }
    return run;
}

Elementwise elementwise_broadcast(ts_plan *plan) {
    Shapes shapes = shapes_of(plan);
    return (Elementwise){
        .output = ts_tensor_patch(plan, "c"),
        .run = run_of(shapes),
        .operand_count = 2,
        .operands = {operand_of(plan, "a", shapes.a, shapes.c),
                     operand_of(plan, "b", shapes.b, shapes.c)},
    };
}

int64_t elementwise_two_elements(ts_plan *plan) {
    return ts_integer(plan, "problem.complex") ? 4 : 2;
}

// An operand of one column gives that for all.
static void read_columns(ts_plan *plan, ts_patch operand, int64_t row, ts_span columns,
                         double *numbers) {
    if (operand.columns == 1)
        columns = (ts_span){0, 1};
    ts_read_numbers(plan, operand.buffer, row * operand.pitch + columns.first * operand.parts,
                    columns.count * operand.parts, numbers);
}

void elementwise_check_broadcast(ts_plan *plan, const Elementwise *work, ExpectElement *expect) {
    enum { COLUMNS_AT_ONCE = 256 };
    Shapes shapes = shapes_of(plan);
    ts_patch a = work->operands[0].whole, b = work->operands[1].whole, c = work->output;
    int64_t a_step = a.columns > 1 ? c.parts : 0, b_step = b.columns > 1 ? c.parts : 0;
    double x[2 * COLUMNS_AT_ONCE], y[2 * COLUMNS_AT_ONCE];
    for (int64_t row = 0, at = 0; row < c.rows; row++) {
        for (int64_t piece = 0; piece * COLUMNS_AT_ONCE < c.columns; piece++) {
            ts_span columns = ts_piece(c.columns, COLUMNS_AT_ONCE, piece);
            read_columns(plan, a, row_taken(shapes.a, shapes.c, row), columns, x);
            read_columns(plan, b, row_taken(shapes.b, shapes.c, row), columns, y);
            for (int64_t j = 0; j < columns.count; j++, at += c.parts) {
                const double *of_a = &x[j * a_step], *of_b = &y[j * b_step];
                expect(plan, work, at, (double[]){of_a[0], c.parts == 2 ? of_a[1] : 0},
                       (double[]){of_b[0], c.parts == 2 ? of_b[1] : 0});
            }
        }
    }
}
