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

// The PE is in order: it stalls until a word that it needs is ready.
static inline void alu_await(ts_task *task, ts_word word) {
    if (G_UNLIKELY(task->machine->pe.has_latencies))
        task_wait_until(&task->core, CAUSE_COMPUTE, word.ready);
}

// Issues one instruction whose operands are ready. Returns the word that it makes.
static inline ts_word alu_issue(ts_task *task, InstructionKind kind, float result) {
    const InstructionCost *cost = &task->machine->pe.costs[kind];
    ts_word word = {result, task->core.now + cost->latency_cycles};
    task->operations += cost->operations;
    task_spend(&task->core, CAUSE_COMPUTE, cost->issue_cycles);
    return word;
}

// Whether values may be computed in bulk, by something other than alu_apply.
static inline bool alu_allows_bulk(const ts_task *task) {
    return !task->core.engine->options.strict;
}
