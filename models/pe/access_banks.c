#include "models/pe/access_banks.h"

void access_banks(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes) {
    Scratchpad *pad = &task->chip->scratchpads[task->cluster];
    int64_t address = buffer->at.address + offset;
    if (task->batch) {
        batch_tally_banks(task->batch, pad->spec, address, bytes);
        return;
    }
    pe_take_turn(task);
    BankDemand demand;
    bank_demand_reset(&demand, pad->spec);
    bank_demand_add(&demand, pad->spec, address, bytes, 1);
    // The last cycle at the bank is the access's own issue slot.
    pe_stall_until(task, CAUSE_BANK_CONFLICT, scratchpad_serve(pad, &demand) - 1);
}
