// A PE's loads and stores of another cluster's scratchpad. No cache holds them.
#pragma once

#include "models/pe/batch.h"

static inline bool access_is_remote(const ts_task *task, const ts_buffer *buffer, int64_t offset) {
    return buffer->at.memory == MEMORY_SCRATCHPAD &&
           buffer_cluster_at(buffer, offset) != task->cluster;
}

// As access_memory. A load stalls for all that it takes beyond one from the PE's own banks.
void access_remote(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags);
