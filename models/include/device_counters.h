// What a PE's performance monitors would count, for compiled code. Like device.h, it is not
// installed.
#pragma once

#include "models/include/device.h"

// They run from the task's start or earlier. Cycles and operations lag until its device is settled.
typedef struct {
    int64_t operations;          // on reals
    int64_t memory_stall_cycles; // for DDR, and for busy banks
    int64_t wait_cycles;         // for DMA, and at barriers
    int64_t cache_fills;         // of lines of the PE's own cache
} DeviceCounters;

DeviceCounters device_counters(ts_task *task);
// Whether the task's loads from the buffer go through its PE's cache.
bool device_is_cached(const ts_task *task, const ts_buffer *buffer);
