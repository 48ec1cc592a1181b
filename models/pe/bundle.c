#include "models/pe/bundle.h"

static bool has_room(const Bundle *bundle, const PeSpec *pe, const InstructionCost *cost) {
    for (PeUnit unit = 0; unit < UNITS; unit++)
        if (bundle->used[unit] + cost->uses[unit] > pe->capacity[unit])
            return false;
    return true;
}

Cycle bundle_issue(ts_task *task, InstructionKind kind) {
    const PeSpec *pe = &task->machine->pe;
    const InstructionCost *cost = &pe->costs[kind];
    Bundle *bundle = &task->bundle;
    Cycle now = task->core.now;
    bool is_access = kind == INSTRUCTION_LOAD || kind == INSTRUCTION_STORE;
    bool can_share = cost->issue_cycles == 1 && !cost->is_call;
    // A cycle is counted as it opens, so arithmetic does not join one that went to `memory`. The
    // next access joins the arithmetic instead.
    bool joins = can_share && now && bundle->end == now && (is_access || bundle->has_arithmetic) &&
                 has_room(bundle, pe, cost);
    if (!joins) {
        task_spend(&task->core, is_access ? CAUSE_MEMORY : CAUSE_COMPUTE, cost->issue_cycles);
        *bundle = (Bundle){can_share ? task->core.now : 0, .has_arithmetic = !is_access};
    }
    for (PeUnit unit = 0; unit < UNITS; unit++)
        bundle->used[unit] += cost->uses[unit];
    return joins ? now - 1 : now;
}
