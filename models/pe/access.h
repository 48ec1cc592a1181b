// The one path that a PE's loads and stores take, whichever front end they come from:
//
//     scratchpad   its banks, in this cluster or, over the network, in another
//     DDR          the PE's cache, the cluster's L2 if it has one, the network and a channel;
//                  or, beside an edge port, that port's DRAM
//
// It takes time, and moves no values.
#pragma once

#include "models/pe/access_ddr.h"

// Stalls for busy banks and for DDR, over consecutive bytes that are in bounds. The issue slot and
// access_latency are the caller's to pay, because loops hide them. Returns whether it went past the
// PE's own cache.
bool access_memory(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags);
// What a load from the buffer takes after its issue slot, if nothing is in its way.
Cycle access_latency(const ts_task *task, const ts_buffer *buffer);
// The same with ACCESS_SINGLE.
Cycle access_single_latency(const ts_task *task, const ts_buffer *buffer);

// The same before there is a buffer: of a hit in the cache, or of a scratchpad.
Cycle access_usual_latency(const Machine *machine, Memory memory);
