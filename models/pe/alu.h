// Where a task's values come from.
#pragma once

#include "models/pe/bundle.h"
#include "models/pe/dataflow.h"
#include "models/pe/operation.h"
#include "models/pe/scalar.h"

// Every value that the strict engine computes comes from here. It takes no time.
static inline Scalar alu_apply(ts_task *task, ts_op op, Scalar a, Scalar b, Scalar c) {
    if (G_UNLIKELY(task->is_fixed_point))
        return (Scalar){.fixed = alu_fixed_result(op, a.fixed, b.fixed, c.fixed)};
    if (G_UNLIKELY(task->dataflow))
        return (Scalar){.real = dataflow_apply(task, op, a.real, b.real, c.real)};
    return (Scalar){.real = alu_result(op, task->machine->pe.fma, a.real, b.real, c.real)};
}

// A word's `ready` is twice its cycle, and one more if it is on its way from memory.
static inline ts_word alu_word(Scalar value, Cycle ready, bool is_loaded) {
    ts_word word = scalar_word(value);
    word.ready = 2 * ready + is_loaded;
    return word;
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
static inline ts_word alu_issue(ts_task *task, InstructionKind kind, Scalar result) {
    const InstructionCost *cost = &task->machine->pe.costs[kind];
    task->operations += cost->operations;
    task->chip->use.instruction_kinds |= instruction_bit(kind);
    if (G_UNLIKELY(task->machine->pe.overlaps))
        return alu_word(result, bundle_issue(task, kind) + cost->latency_cycles, false);
    task_spend(&task->core, CAUSE_COMPUTE, cost->issue_cycles);
    return scalar_word(result);
}

// If not, long operations leave memory and registers as they are.
static inline bool alu_needs_values(const ts_task *task) {
    return !task->core.engine->options.skips_values;
}

// Whether values may be computed in bulk, by something other than alu_apply.
static inline bool alu_allows_bulk(const ts_task *task) {
    return !task->core.engine->options.strict;
}
