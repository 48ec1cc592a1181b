// Where a task's values come from.
#pragma once

#include "models/pe/dataflow.h"
#include "models/pe/operation.h"

// Every value that the strict engine computes comes from here. It takes no time.
static inline float alu_apply(ts_task *task, ts_op op, float a, float b, float c) {
    if (G_UNLIKELY(task->dataflow))
        return dataflow_apply(task, op, a, b, c);
    return alu_result(op, task->machine->pe.fma, a, b, c);
}

// Whether values may be computed in bulk, by something other than alu_apply.
static inline bool alu_allows_bulk(const ts_task *task) {
    return !task->core.engine->options.strict;
}
