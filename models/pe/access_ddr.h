// A PE's loads and stores of DDR, through its caches.
#pragma once

#include "models/pe/batch.h"

enum { SHARED_CACHE_FILLS = 256 };

// It is written through, and a store brings no line in.
struct SharedCache {
    CacheSpec spec;
    Cache *tags;
    const ts_buffer *room; // in the scratchpad
    struct {
        int64_t line;
        Cycle ready;
    } fills[SHARED_CACHE_FILLS]; // lines that may still be on their way
};

// Whether the task reaches the buffer through an edge port, past its cache.
bool access_uses_port(const ts_task *task, const ts_buffer *buffer);
// As access_memory.
bool access_ddr(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                unsigned flags);

// These write a cache's dirty lines back. The second also empties it, and returns how many lines it
// held.
void access_clean_cache(ts_task *task, Cache *cache);
int64_t access_empty_cache(ts_task *task, Cache *cache);
// Empties the PE's own cache, if it has used it.
void access_leave_pe(ts_task *task);
