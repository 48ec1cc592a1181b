// A PE's loads and stores of DDR, through its caches.
#pragma once

#include "models/pe/batch.h"

// Whether the task reaches the buffer through an edge port, past its cache.
static inline bool access_uses_port(const ts_task *task, const ts_buffer *buffer) {
    return task->edge_port >= 0 && (!buffer->owner || pe_is_on_port(task));
}

// Whether there is no cache on its way to DDR.
static inline bool access_has_no_cache(const ts_task *task) {
    return !task->machine->cache.bytes && !task->path.l2;
}

// Whether the PE's cache holds all of a load in one line, which then needs no more of the path.
static inline bool access_hits_cache(Cache *cache, const ts_buffer *buffer, int64_t offset,
                                     int64_t bytes) {
    int64_t address = buffer->at.address + offset, line = cache_line_of(cache, address);
    return buffer->at.memory == MEMORY_DDR && line == cache_line_of(cache, address + bytes - 1) &&
           cache_find(cache, line);
}

// As access_memory.
bool access_ddr(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                unsigned flags);

// Of a line that the PE's cache has let go, if it is dirty.
void access_write_back(ts_task *task, CacheEntry entry);
// Empties the PE's cache, writing its dirty lines back. Returns how many lines it held.
int64_t access_empty_cache(ts_task *task);
// Writes back all that is dirty, and stalls until the PE's stores have reached their memories.
void access_flush(ts_task *task);
// When the task ends: it leaves nothing behind in the PE.
void access_leave_pe(ts_task *task);
