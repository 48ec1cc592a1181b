// Where a task's values come from.
#pragma once

#include "models/pe/bundle.h"
#include "models/pe/dataflow.h"
#include "models/pe/operation.h"

// Every value that the strict engine computes comes from here. It takes no time.
static inline float alu_apply(ts_task *task, ts_op op, float a, float b, float c) {
    if (G_UNLIKELY(task->dataflow))
        return dataflow_apply(task, op, a, b, c);
    return alu_result(op, task->machine->pe.fma, a, b, c);
}

// A word's `ready` is twice its cycle, and one more if it is on its way from memory.
static inline ts_word alu_word(float value, Cycle ready, bool is_loaded) {
    return (ts_word){value, 2 * ready + is_loaded};
}

// The PE is in order: it stalls until a word that it needs is ready. What needs a word cannot
// share a cycle in which that word was not.
static inline void alu_await(ts_task *task, ts_word word) {
    if (G_LIKELY(!task->machine->pe.overlaps) || word.ready / 2 < task->core.now)
        return;
    task_wait_until(&task->core, word.ready % 2 ? CAUSE_MEMORY : CAUSE_COMPUTE, word.ready / 2);
    task->bundle.end = 0;
}

// Issues one instruction whose operands are ready. Returns the word that it makes.
static inline ts_word alu_issue(ts_task *task, InstructionKind kind, float result) {
    const InstructionCost *cost = &task->machine->pe.costs[kind];
    task->operations += cost->operations;
    if (G_UNLIKELY(task->machine->pe.overlaps))
        return alu_word(result, bundle_issue(task, kind) + cost->latency_cycles, false);
    task_spend(&task->core, CAUSE_COMPUTE, cost->issue_cycles);
    return (ts_word){.opaque = result};
}

// Whether values may be computed in bulk, by something other than alu_apply.
static inline bool alu_allows_bulk(const ts_task *task) {
    return !task->core.engine->options.strict;
}
