// Arithmetic on single words.
#include "models/pe/alu.h"

__attribute__((always_inline)) static inline ts_word execute(ts_task *task, ts_op op, ts_word a,
                                                             ts_word b, ts_word c) {
    ts_word result = {alu_apply(task, op, a.opaque, b.opaque, c.opaque)};
    task->operations += alu_operations(op);
    task_spend(&task->core, CAUSE_COMPUTE, alu_cycles(&task->machine->pe, op));
    return result;
}

ts_word ts_constant(ts_task *task, float value) {
    (void)task;
    return (ts_word){value};
}

ts_word ts_add(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_ADD, a, b, b);
}

ts_word ts_sub(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_SUB, a, b, b);
}

ts_word ts_mul(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MUL, a, b, b);
}

ts_word ts_fma(ts_task *task, ts_word a, ts_word b, ts_word c) {
    return execute(task, TS_FMA, a, b, c);
}

ts_word ts_fms(ts_task *task, ts_word a, ts_word b, ts_word c) {
    return execute(task, TS_FMS, a, b, c);
}

ts_word ts_div(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_DIV, a, b, b);
}

ts_word ts_sqrt(ts_task *task, ts_word a) {
    return execute(task, TS_SQRT, a, a, a);
}

ts_word ts_neg(ts_task *task, ts_word a) {
    return execute(task, TS_NEG, a, a, a);
}

ts_word ts_abs(ts_task *task, ts_word a) {
    return execute(task, TS_ABS, a, a, a);
}

ts_word ts_max(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MAX, a, b, b);
}

ts_word ts_min(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MIN, a, b, b);
}

ts_word ts_greater(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_GREATER, a, b, b);
}

bool ts_is_greater(ts_task *task, ts_word a, ts_word b) {
    float answer = ts_greater(task, a, b).opaque;
    return (task->dataflow ? dataflow_value(task->dataflow, answer) : answer) != 0;
}
