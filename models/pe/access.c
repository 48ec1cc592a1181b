#include "models/pe/access.h"

#include "models/pe/access_banks.h"

bool access_memory(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags) {
    if (buffer->at.memory == MEMORY_DDR)
        return access_ddr(task, buffer, offset, bytes, flags);
    if (buffer->at.memory == MEMORY_SCRATCHPAD) {
        if (flags & ACCESS_UNCACHED)
            pe_take_turn(task);
        access_banks(task, buffer, offset, bytes);
    }
    return false;
}

Cycle access_latency(const ts_task *task, const ts_buffer *buffer) {
    const Machine *machine = task->machine;
    const Location *at = &buffer->at;
    if (at->memory == MEMORY_REGISTERS)
        return 0;
    if (at->memory == MEMORY_DDR && access_uses_port(task, buffer))
        return machine->ddr.latency_cycles;
    bool is_remote =
        at->memory == MEMORY_SCRATCHPAD && (at->slab_bytes || at->cluster != task->cluster);
    return access_usual_latency(machine, at->memory, is_remote);
}

Cycle access_usual_latency(const Machine *machine, Memory memory, bool is_remote) {
    // The machine's figures include the issue slot.
    if (memory == MEMORY_DDR)
        return machine->cache.hit_cycles - 1;
    return (is_remote ? machine->scratchpad.remote_latency_cycles
                      : machine->scratchpad.latency_cycles) -
           1;
}
