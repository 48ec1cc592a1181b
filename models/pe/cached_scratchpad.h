// A PE's cache in front of its own cluster's scratchpad. Loads bring lines in, and stores go
// through to the banks. After a barrier or a DMA transfer others may have written anything but the
// PE's private data, so its other lines miss again.
#pragma once

#include "models/pe/batch.h"

static inline bool cached_scratchpad_exists(const Machine *machine) {
    return machine->scratchpad.cached && machine->cache.bytes;
}

// Whether an access with those flags goes to the cache, and not straight to the banks.
static inline bool cached_scratchpad_serves(const ts_task *task, const ts_buffer *buffer,
                                            unsigned flags) {
    const Location *at = &buffer->at;
    return (flags & (ACCESS_SINGLE | ACCESS_WRITES | ACCESS_UNCACHED)) == ACCESS_SINGLE &&
           at->memory == MEMORY_SCRATCHPAD && !at->slab_bytes && at->cluster == task->cluster &&
           cached_scratchpad_exists(task->machine);
}

// What a single load takes after its issue slot: a hit's time, if there is such a cache.
Cycle cached_scratchpad_latency(const Machine *machine);
// Stalls for the lines that miss.
void cached_scratchpad_load(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                            unsigned flags);
void cached_scratchpad_forget(ts_task *task);
// Lets compiled code find its hits itself.
void cached_scratchpad_show(ts_task *task);
