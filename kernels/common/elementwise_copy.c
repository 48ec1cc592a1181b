#include "kernels/common/elementwise.h"

static void move(ts_task *task, const Elementwise *work, int64_t count, Elements result,
                 const Elements *operands) {
    ts_step steps[2];
    for (int part = 0; part < work->parts; part++)
        steps[part] = TS_STEP(TS_MOVE, ts_in(result.parts[part]), ts_in(operands->parts[part]));
    ts_stream(task, count, steps, (int)work->parts);
}

Elementwise elementwise_copy(ts_plan *plan) {
    int64_t rows = ts_integer(plan, "problem.batch");
    int64_t parts = 1 + ts_integer(plan, "problem.complex");
    return (Elementwise){
        .rows = rows,
        .columns = ts_tensor_axis(plan, "y", 0),
        .run = rows,
        .output = ts_tensor_buffer(plan, "y"),
        .parts = parts,
        .operand_count = 1,
        .operands = {{ts_tensor_buffer(plan, "x"), parts, ts_integer(plan, "problem.n"),
                      .step = 1}},
        .compute = move,
    };
}

void elementwise_check_copy(ts_plan *plan, const Elementwise *work) {
    const Operand *source = &work->operands[0];
    const float *x = ts_tensor_values(plan, "x"), *y = ts_tensor_values(plan, "y");
    for (int64_t row = 0; row < work->rows; row++, x += source->columns * work->parts) {
        for (int64_t j = 0; j < work->columns; j++) {
            int64_t column = source->first + j * source->step;
            bool exists = column >= 0 && column < source->columns;
            for (int64_t part = 0; part < work->parts; part++)
                ts_expect(plan, *y++, exists ? x[column * work->parts + part] : 0, 0);
        }
    }
}

int64_t elementwise_no_operations(ts_plan *plan) {
    (void)plan;
    return 0;
}

int64_t elementwise_one_word(ts_plan *plan) {
    (void)plan;
    return 1;
}
