// What a PE's performance monitors would count, for compiled code. Like device.h, it is not
// installed.
#pragma once

#include "models/include/device.h"

typedef enum {
    COUNTER_CYCLES,
    COUNTER_OPERATIONS,          // on reals
    COUNTER_MEMORY_STALL_CYCLES, // for DDR, and for busy banks
    COUNTER_WAIT_CYCLES,         // for DMA, and at barriers
    COUNTER_STALL_CYCLES,        // both of those
    COUNTER_CACHE_HITS,          // of lines in the PE's own cache
    COUNTER_CACHE_MISSES,
} DeviceCounter;

// Since the task started or earlier, up to when its device was last settled.
int64_t device_counter(ts_task *task, DeviceCounter counter);
