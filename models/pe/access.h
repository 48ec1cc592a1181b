// The one path that a PE's loads and stores take, whichever front end they come from:
//
//     scratchpad   its banks, in this cluster or another
//     DDR          the PE's cache, the cluster's shared cache if it has one, and then a channel;
//                  or, beside an edge port, that port's DRAM
//
// It takes time, and moves no values.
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

// Stalls for busy banks and for DDR, over consecutive bytes that are in bounds. The issue slot and
// access_latency are the caller's to pay, because loops hide them. Returns whether it went past the
// PE's own cache.
bool access_memory(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags);
// What a load from the buffer takes after its issue slot, if nothing is in its way.
Cycle access_latency(const ts_task *task, const ts_buffer *buffer);

// The same before there is a buffer: of a hit in the cache, or of a scratchpad.
Cycle access_usual_latency(const Machine *machine, Memory memory, bool is_remote);

// These write a cache's dirty lines back. The second also empties it, and returns how many lines it
// held.
void access_clean_cache(ts_task *task, Cache *cache);
int64_t access_empty_cache(ts_task *task, Cache *cache);
// Empties the PE's own cache, if it has used it.
void access_leave_pe(ts_task *task);
