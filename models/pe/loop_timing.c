#include "models/pe/loop_timing.h"

#include "models/pe/spills.h"

void loop_add_demand(ts_task *task, bool is_independent, LongOperation *operation) {
    const Loop *loop = task->loop;
    const PeSpec *pe = &task->machine->pe;
    bool uses_lanes = is_independent && !loop->has_carried_cell;
    for (const Action *action = loop->actions; action->code != ACTION_END; action++) {
        if (action->kind != ACTION_COMPUTE)
            continue;
        InstructionKind kind = loop->instructions[action - loop->actions];
        if (uses_lanes)
            arithmetic_add(&operation->demand, pe, loop->arithmetic, kind, loop->count);
        else
            demand_add(&operation->demand, pe, kind, loop->count);
    }
    bool may_spill = task->machine->scratchpad.banks && loop->cell_count > pe->registers;
    if (!pe->overlaps && !may_spill)
        return;

    Instruction body[LOOP_MAX_INSTRUCTIONS];
    int length = loop_list_instructions(task, body);
    if (pe->overlaps) {
        Cycle longest = timing_longest_chain(pe, body, length);
        operation->demand.chain =
            (loop->count - 1) * (is_independent ? loop->chain : longest) + longest;
    }
    if (!may_spill)
        return;
    spills_add(pe, body, length);
    int64_t passes =
        ts_divide_up(loop->count, uses_lanes ? arithmetic_lanes(pe, loop->arithmetic) : 1);
    for (int i = 0; i < length; i++) {
        operation->issued_bytes[false] += passes * body[i].reloads * pe->access_bytes;
        operation->issued_bytes[true] += passes * body[i].spills * pe->access_bytes;
    }
}
