// What each PE has done, summed over its tasks, which can then be forgotten.
#pragma once

#include "models/pe/pe.h"

typedef struct {
    bool is_used;
    ts_role role; // compute, if any of its tasks computes
    Cycle spent[CAUSE_COUNT];
    Cycle held_cycles; // for which it had a task
} PeTotals;

// `totals` has an entry for each PE of the machine. The task must have started at that cycle.
static inline void pe_totals_add(PeTotals *totals, const ts_task *task, Cycle start) {
    if (pe_is_on_port(task))
        return;
    PeTotals *pe = &totals[task->cluster * task->machine->pes_per_cluster + task->pe];
    pe->role = pe->is_used ? MIN(pe->role, task->def.role) : task->def.role;
    pe->is_used = true;
    pe->held_cycles += task->core.now - start;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        pe->spent[cause] += task->core.spent[cause];
}
