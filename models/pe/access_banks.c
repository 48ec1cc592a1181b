#include "models/pe/access_banks.h"

static void tally_banks(DeviceTally *tally, const ScratchpadSpec *spec, int64_t address,
                        int64_t bytes) {
    for (int64_t at = address & -spec->bank_bytes; at < address + bytes; at += spec->bank_bytes)
        tally->bank_accesses[(uint32_t)(at >> tally->bank_shift) % (uint32_t)spec->banks]++;
}

void access_banks(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes) {
    int cluster = buffer_cluster_at(buffer, offset);
    Scratchpad *pad = &task->chip->scratchpads[cluster];
    int64_t address = buffer->at.address + offset;
    if (task->batch && cluster == task->cluster) {
        tally_banks(task->batch->tally, pad->spec, address, bytes);
        return;
    }
    pe_take_turn(task);
    BankDemand demand;
    bank_demand_reset(&demand, pad->spec);
    bank_demand_add(&demand, pad->spec, address, bytes, 1);
    // The last cycle at the bank is the access's own issue slot.
    pe_stall_until(task, CAUSE_BANK_CONFLICT, scratchpad_serve(pad, &demand) - 1);
}
