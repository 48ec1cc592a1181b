// A named stretch of simulated memory: bytes with an element type, and their values on the host.
#pragma once

#include "models/include/tilesim.h"
#include "sim/data/number.h"
#include "sim/engine/event_count.h"
#include "sim/engine/task.h"

typedef enum {
    MEMORY_REGISTERS,  // free to use
    MEMORY_TILE,       // a tile's own memory: an access takes an issue slot, and meets no one
    MEMORY_SCRATCHPAD, // in banks
    MEMORY_DDR,
} Memory;

// A matrix that is stored in tiles, which are numbered row by row. Its bytes keep their offsets: a
// tiling only says which memory serves them.
typedef struct {
    int64_t row_bytes;         // of the matrix
    int64_t rows, width_bytes; // of a tile
    int64_t across;            // tiles in a row of them
    // In scratchpads, the cluster of each tile, counted from the location's. In DDR there is no
    // such list: a tile's bytes are consecutive, and the channels take the tiles in turn.
    int clusters[];
} Tiling;

static inline int64_t tiling_tile_at(const Tiling *tiling, int64_t offset) {
    int64_t row = offset / tiling->row_bytes, column = offset % tiling->row_bytes;
    return row / tiling->rows * tiling->across + column / tiling->width_bytes;
}

static inline int64_t tiling_tile_bytes(const Tiling *tiling) {
    return tiling->rows * tiling->width_bytes;
}

typedef struct {
    Memory memory;
    int cluster; // of a scratchpad
    int64_t address;
    // If not 0, each further slab of this size is in the next cluster, at the same address.
    int64_t slab_bytes;
    const Tiling *tiling; // or NULL
    bool is_fused_away; // the chip only ever holds strips of it, and the whole is the host's record
} Location;

// A value that a count is to reach. With no count, it has been reached.
typedef struct {
    EventCount *count;
    int64_t threshold;
} Milestone;

// For a buffer that is filled while it is being read. A DMA job starts only at its milestone, and
// its issuer goes on meanwhile. Each job that writes it adds its bytes to the readers' count.
typedef struct {
    Milestone readable, writable;
    bool fills_in_order; // a job that reads adds the offset of its end to the threshold
} BufferOrder;

struct ts_buffer {
    union {
        char *data;
        float *words; // if its type is float32
    };
    int64_t bytes;
    NumberType type;
    Location at;
    bool is_float32;
    bool is_bound;     // it stands for a buffer of the runtime, which outlives its plan
    bool has_producer; // an earlier launch has filled it, and not the host
    bool has_consumer; // a later launch will read it, and not the host
    bool is_read_only, is_output, owns_data;
    bool holds_no_values;     // it only takes room
    int64_t fetched_bytes;    // that DMA has copied from it
    Task *owner;              // NULL for global memory
    GPtrArray *claims;        // the DMA jobs that own a part of it, or NULL
    const BufferOrder *order; // or NULL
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
    const Tiling *tiling = buffer->at.tiling;
    if (G_UNLIKELY(tiling))
        return buffer->at.cluster + tiling->clusters[tiling_tile_at(tiling, offset)];
    return buffer->at.cluster + (buffer->at.slab_bytes ? (int)(offset / buffer->at.slab_bytes) : 0);
}

// NULL unless it lies in DDR, in tiles.
static inline const Tiling *buffer_ddr_tiling(const ts_buffer *buffer) {
    return buffer->at.memory == MEMORY_DDR ? buffer->at.tiling : NULL;
}

static inline int64_t buffer_elements(const ts_buffer *buffer) {
    if (G_UNLIKELY(number_is_in_blocks(buffer->type)))
        return buffer->bytes / buffer->type.bytes * BLOCK_NUMBERS;
    return buffer->bytes >> __builtin_ctz((unsigned)buffer->type.bytes);
}

// In bytes, of a number or of its block.
static inline int64_t buffer_offset_of(const ts_buffer *buffer, int64_t index) {
    return (number_is_in_blocks(buffer->type) ? index / BLOCK_NUMBERS : index) * buffer->type.bytes;
}

static inline double buffer_load(const ts_buffer *buffer, int64_t index) {
    if (G_LIKELY(buffer->is_float32))
        return buffer->words[index];
    return number_at(buffer->data, buffer->type, index);
}

// Rounds the number as a PE does, and returns how many saturated. In block floating point, numbers
// must come in order: they wait in `block` for the last of its numbers.
int64_t buffer_store(ts_buffer *buffer, int64_t index, double number, float block[BLOCK_NUMBERS]);

// All zeros, for a type that does not exist.
NumberType buffer_number_type(ts_number_type type);
