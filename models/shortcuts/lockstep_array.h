// Tiles that all run one short program, held so that the host can step eight of them at once. Each
// field of a tile or of a fifo is an array, which a task's id indexes.
//
// The program's first send feeds its first receive, in the tile so many ids further on, and so on:
//
//     tile i:      receive 0   send 0   receive 1   send 1   multiply-add
//                                |                    |
//     tile i + 1:  receive 0 <---'                    |
//     tile i + R:                       receive 1 <---'
#pragma once

#include "models/pe/loop.h"

enum {
    ARRAY_MAX_ACTIONS = 12,
    ARRAY_MAX_CELLS = 12,
    ARRAY_MAX_WIRES = 3,
    ARRAY_MAX_DEPTH = 8,
    ARRAY_CHUNK = 128, // tiles that are stepped, or left alone, together
    ARRAY_ABSENT = -1, // the `next` of a tile that is not in the array
};

// One fifo into each tile. All are alike.
typedef struct {
    int offset; // from a sender's id to its receiver's
    int depth;
    int32_t credit_cycles, latency, send_cycles;
    int32_t *head, *count, *next_send;
    int32_t *cycles[ARRAY_MAX_DEPTH], *values[ARRAY_MAX_DEPTH];
} Wires;

// Times count from an epoch, and words are kept as their bits.
typedef struct {
    int action_count, cell_count, wire_count;
    Action actions[ARRAY_MAX_ACTIONS + 1];
    int wires_of[ARRAY_MAX_ACTIONS]; // each transfer
    bool is_fused;
    Cycle most_step_cycles; // by which a step can go past the latest time before it
    Wires wires[ARRAY_MAX_WIRES];

    int chunks;
    int32_t *next, *now, *left, *send_cycles;
    int32_t *skipped; // a bit for each send that the tile lacks, as one at the edge does
    int32_t *cells[ARRAY_MAX_CELLS];
    bool *is_active, *was_active; // by chunk: whether any tile might move in the next step
    GArray *finished;             // the ids of those that have no element left
    Arena arena;
} TileArray;

// With the loop's program, no tiles, and room for that many ids. NULL if the program does not suit.
TileArray *tile_array_new(const ts_task *task, int ids);
void tile_array_free(TileArray *array);

// Something that the tile waits for may have come.
static inline void tile_array_activate(TileArray *array, int id) {
    array->is_active[CLAMP(id / ARRAY_CHUNK, 0, array->chunks - 1)] = true;
}

// The same for its neighbours too.
static inline void tile_array_activate_around(TileArray *array, int id) {
    tile_array_activate(array, id);
    for (int i = 0; i < array->wire_count; i++) {
        tile_array_activate(array, id - array->wires[i].offset);
        tile_array_activate(array, id + array->wires[i].offset);
    }
}

// Takes each tile through at most one element, as stream_advance would. Returns whether any moved.
//
// A token or a credit takes at least a cycle. So if all actions up to some cycle were done before,
// then all that fall in the next cycle are done after.
bool tile_array_step(TileArray *array);
