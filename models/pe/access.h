// Single loads and stores.
#pragma once

#include "models/pe/pe.h"

// Copies `bytes`, which are in bounds, between the buffer and `data`, and stalls for a busy bank or
// for DDR. The issue slot and the latency are the caller's to pay, because streams hide them.
void access_bytes(ts_task *task, ts_buffer *buffer, int64_t offset, void *data, int64_t bytes,
                  bool writes);

// What a load from the buffer takes after its issue slot, if nothing is in its way.
Cycle access_latency(const ts_task *task, const ts_buffer *buffer);

// Takes consecutive bytes of DDR through the PE's cache, stalling for each miss.
void access_through_cache(ts_task *task, int64_t address, int64_t bytes, bool writes);
// The same, or through an edge port if the task has one.
void access_ddr(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes, bool writes);
// Writes the cache's dirty lines back, and empties it.
void access_flush_cache(ts_task *task);

// These two queue an access at DDR, in the task's turn, and return when it will have ended.
Cycle access_request_line(ts_task *task, int64_t line, bool writes);
Cycle access_request_store(ts_task *task, Cache *cache, int64_t address, int64_t bytes);

// A store does not wait for its end, unless more is queued at DDR than one latency would clear.
// However short that is, a few accesses can be under way.
static inline Cycle access_store_release(const ts_task *task, Cycle end) {
    enum { LEAST_QUEUE_CYCLES = 32 };
    Cycle latency = task->machine->ddr.latency_cycles;
    return end - latency - MAX(latency, LEAST_QUEUE_CYCLES);
}
