#include "models/pe/operations/convert.h"

#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"

Losses pe_convert(ts_task *task, ts_view to, const Layout *to_layout, ts_view from,
                  const Layout *from_layout, int64_t count, bool is_strict) {
    Region target = guard_view(task, &to, true), source = guard_view(task, &from, false);
    guard_hazards(task, &source, false);
    guard_hazards(task, &target, true);
    Losses losses = {0};
    if (alu_needs_values(task))
        losses = layout_convert(to.buffer->data + target.offset, to_layout,
                                from.buffer->data + source.offset, from_layout, count, is_strict);

    LongOperation operation = long_operation_begin(task);
    long_operation_add(&operation, &source, 1, false);
    long_operation_add(&operation, &target, 1, true);
    // Even a number that keeps its type must be put in its new place, unless the bytes are the
    // same.
    const PeSpec *pe = &task->machine->pe;
    if (!layouts_match(to_layout, from_layout))
        demand_add(&operation.demand, pe, INSTRUCTION_CONVERT,
                   timing_instruction_count(pe, INSTRUCTION_CONVERT, count, WORD_BITS));
    long_operation_run(&operation);
    return losses;
}
