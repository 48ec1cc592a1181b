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

// Adds the accesses that consecutive bytes of the PE's own scratchpad take.
static inline void batch_tally_banks(const Batch *batch, const ScratchpadSpec *spec,
                                     int64_t address, int64_t bytes) {
    DeviceTally *tally = batch->tally;
    // A division is slow, and most machines have a power of two.
    bool can_mask = !(spec->banks & tally->bank_mask);
    for (int64_t at = address & -spec->bank_bytes; at < address + bytes; at += spec->bank_bytes) {
        int64_t line = at >> tally->bank_shift;
        tally->bank_accesses[can_mask ? line & tally->bank_mask : line % spec->banks]++;
    }
}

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

// The cause is CAUSE_MEMORY, CAUSE_DDR or CAUSE_BANK_CONFLICT. Less than no cycles is none.
static inline void pe_stall(ts_task *task, Cause cause, Cycle cycles) {
    Batch *batch = task->batch;
    if (cycles <= 0)
        return;
    if (!batch) {
        task_spend(&task->core, cause, cycles);
    } else if (cause == CAUSE_MEMORY) {
        batch->tally->cycles += cycles;
        batch->tally->memory += cycles;
        batch->stalls->latency += cycles;
    } else if (cause == CAUSE_DDR) {
        batch->ddr_cycles += cycles;
        batch->stalls->ddr += cycles;
    } else {
        batch->bank_cycles += cycles;
        batch->stalls->bank_conflict += cycles;
    }
}

static inline void pe_stall_until(ts_task *task, Cause cause, Cycle cycle) {
    pe_stall(task, cause, cycle - pe_now(task));
}
