// A named stretch of simulated memory, with its values on the host.
#pragma once

#include "models/include/tilesim.h"
#include "sim/engine/task.h"

typedef enum {
    MEMORY_REGISTERS,  // free to use
    MEMORY_TILE,       // a tile's own memory: an access takes an issue slot, and meets no one
    MEMORY_SCRATCHPAD, // in banks
    MEMORY_DDR,
} Memory;

struct ts_buffer {
    float *words;
    int64_t bytes;
    Memory memory;
    int cluster;     // of a scratchpad
    int64_t address; // in its home
    // If not 0, each further slab of this size is in the next cluster, at the same address.
    int64_t slab_bytes;
    bool is_housed;        // before its plan was launched
    int64_t fetched_bytes; // that DMA has copied from it
    Task *owner;           // NULL for global memory
    bool is_read_only, is_output, owns_words;
    GPtrArray *claims; // the DMA jobs that own a part of it, or NULL
    char *name;
};

// Whether another task or a DMA engine could change it, or see it change.
static inline bool buffer_is_shared(const ts_buffer *buffer) {
    return buffer->memory == MEMORY_SCRATCHPAD ||
           (buffer->memory == MEMORY_DDR && !buffer->is_read_only && !buffer->owner);
}

static inline int buffer_cluster_at(const ts_buffer *buffer, int64_t offset) {
    return buffer->cluster + (buffer->slab_bytes ? (int)(offset / buffer->slab_bytes) : 0);
}

ts_buffer *buffer_new(const char *name, int64_t words, Task *owner);
void buffer_free(ts_buffer *buffer);
