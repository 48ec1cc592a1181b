// A named stretch of simulated memory: bytes with an element type, and their values on the host.
#pragma once

#include "models/include/tilesim.h"
#include "sim/data/number.h"
#include "sim/engine/task.h"

typedef enum {
    MEMORY_REGISTERS,  // free to use
    MEMORY_TILE,       // a tile's own memory: an access takes an issue slot, and meets no one
    MEMORY_SCRATCHPAD, // in banks
    MEMORY_DDR,
} Memory;

typedef struct {
    Memory memory;
    int cluster; // of a scratchpad
    int64_t address;
    // If not 0, each further slab of this size is in the next cluster, at the same address.
    int64_t slab_bytes;
} Location;

struct ts_buffer {
    union {
        char *data;
        float *words; // if its type is float32
    };
    int64_t bytes;
    NumberType type;
    bool is_float32;
    Location at;
    bool is_bound;         // it stands for a buffer of the runtime, which outlives its plan
    bool has_producer;     // an earlier launch has filled it, and not the host
    bool has_consumer;     // a later launch will read it, and not the host
    int64_t fetched_bytes; // that DMA has copied from it
    Task *owner;           // NULL for global memory
    bool is_read_only, is_output, owns_data;
    bool holds_no_values; // it only takes room
    GPtrArray *claims;    // the DMA jobs that own a part of it, or NULL
    char *name;
};

// It has no data and no location yet.
ts_buffer *buffer_new(const char *name, NumberType type, int64_t elements, Task *owner);
void buffer_free(ts_buffer *buffer);
// Gives it zeroed data of its own.
bool buffer_take_host_memory(ts_buffer *buffer, GError **error);

// Whether another task or a DMA engine could change it, or see it change.
static inline bool buffer_is_shared(const ts_buffer *buffer) {
    return buffer->at.memory == MEMORY_SCRATCHPAD ||
           (buffer->at.memory == MEMORY_DDR && !buffer->is_read_only && !buffer->owner);
}

static inline int buffer_cluster_at(const ts_buffer *buffer, int64_t offset) {
    return buffer->at.cluster + (buffer->at.slab_bytes ? (int)(offset / buffer->at.slab_bytes) : 0);
}

static inline int64_t buffer_elements(const ts_buffer *buffer) {
    return buffer->bytes >> __builtin_ctz((unsigned)buffer->type.bytes);
}

// An element as a register holds it. Whoever calls these pays for the conversion, if there is one.
static inline float buffer_load(const ts_buffer *buffer, int64_t index) {
    if (G_LIKELY(buffer->is_float32))
        return buffer->words[index];
    return (float)number_load(buffer->data + index * buffer->type.bytes, buffer->type);
}

static inline void buffer_store(ts_buffer *buffer, int64_t index, float value) {
    if (G_LIKELY(buffer->is_float32))
        buffer->words[index] = value;
    else
        number_store_nearest(buffer->data + index * buffer->type.bytes, buffer->type, value);
}

// All zeros, for a type that does not exist.
NumberType buffer_number_type(ts_number_type type);
