#include "models/pe/batch.h"

// Returns when the last of the batch's accesses has been served, or 0 if it has none.
static Cycle serve_banks(const ts_task *task) {
    Scratchpad *pad = &task->chip->scratchpads[task->cluster];
    const ScratchpadSpec *spec = pad->spec;
    int32_t *accesses = task->batch->tally->bank_accesses;
    Cycle served = 0;
    for (int64_t bank = 0, banks = spec->banks; bank < banks; bank++) {
        if (!accesses[bank])
            continue;
        Cycle end = resource_use(scratchpad_banks(pad)[bank], task->core.now, accesses[bank],
                                 accesses[bank] * spec->bank_bytes);
        served = MAX(served, end);
        accesses[bank] = 0;
    }
    return served;
}

void batch_spend(ts_task *task) {
    Batch *batch = task->batch;
    DeviceTally *tally = batch->tally;
    Task *core = &task->core;
    pe_stall_until(task, CAUSE_BANK_CONFLICT, serve_banks(task));
    task->operations += tally->operations;
    tally->operations = 0;
    task_spend(core, CAUSE_DDR, batch->ddr_cycles);
    task_spend(core, CAUSE_OVERHEAD, tally->cycles - tally->compute - tally->memory);
    task_spend(core, CAUSE_MEMORY, tally->memory);
    task_spend(core, CAUSE_BANK_CONFLICT, batch->bank_cycles);
    task_spend(core, CAUSE_COMPUTE, tally->compute);
    tally->cycles = tally->compute = tally->memory = 0;
    batch->ddr_cycles = batch->bank_cycles = 0;
    if (core->now > batch->alarm)
        tally->piece_cycles = 0;
}
