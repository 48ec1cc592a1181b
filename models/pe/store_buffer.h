// A PE's stores to memory outside its cluster. They are posted: the PE goes on, unless the memory's
// queue is full. One that follows on from the last joins its packet, up to the end of a burst.
#pragma once

#include "models/pe/trip.h"

// The most that one request of a PE's carries to or from that memory, in an aligned piece.
static inline int64_t request_bytes(const Machine *machine, int cluster) {
    return MAX(machine->pe.access_bytes, cluster == IN_DDR ? machine->ddr.burst_bytes : 0);
}

void store_buffer_add(ts_task *task, MemoryRange range);
// Sends what is waiting to be joined.
void store_buffer_send(ts_task *task);
