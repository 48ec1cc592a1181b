// A PE's clock, as the memory path sees it.
//
// Most tasks spend each cycle as it comes. Compiled code would be too slow that way, so it tallies
// a batch of cycles and of accesses to its own banks, and settles them together. Its stalls join
// the batch, so that it stays in its turn while it runs.
#pragma once

#include "models/include/device.h"
#include "models/pe/pe.h"

typedef struct Batch {
    DeviceTally *tally;
    DeviceStalls *stalls; // of the instruction that is running
    Cycle ddr_cycles, bank_cycles;
    Cycle alarm;
} Batch;

// Queues the batch's accesses at the banks, and spends its cycles.
void batch_spend(ts_task *task);

static inline Cycle pe_now(const ts_task *task) {
    const Batch *batch = task->batch;
    return task->core.now +
           (batch ? batch->tally->cycles + batch->ddr_cycles + batch->bank_cycles : 0);
}

// Before it touches anything shared.
static inline void pe_take_turn(ts_task *task) {
    if (task->batch)
        batch_spend(task);
    task_take_turn(&task->core);
}

// The cause is CAUSE_DDR or CAUSE_BANK_CONFLICT.
void pe_stall_until(ts_task *task, Cause cause, Cycle cycle);
