// Hoffmann and Lebak's systolic QR. Each block of R columns has one phase that computes its
// rotations, and one for each later block that applies them. A compute tile holds one element of a
// pivot row, while the other rows flow through the array from one line of memory tiles to the
// other: down for even blocks, and up for odd ones.
//
//     north_0   north_1
//        v         v
//    tile_0_0 <> tile_0_1 <> east_0      The diagonal computes the rotations and sends them east,
//        v         v                     where they are kept, and from where they come back.
//    tile_1_0 <> tile_1_1 <> east_1
//        v         v
//     south_0   south_1
//
// Fast rotations travel in runs, so that no tile need test each one. A count comes before each
// run, and a count of 0 before a full rotation.
//
// To form q, the same flow runs backwards over the first n columns of the identity.
// An array takes its matrices of a batch one after another, and several arrays work side by side.
#pragma once

#include "kernels/qr/qr.h"

typedef struct {
    Qr qr;
    int64_t r, blocks;
    int64_t token_words; // 0 on wires
    ts_span matrices;
    int64_t x, y;    // of its corner on the grid
    char prefix[32]; // of its tasks' names, if there are several arrays
} Array;

typedef enum { DOWN, UP, EAST, WEST, DIRECTIONS } Direction;

typedef struct {
    const Array *array;
    ts_task *task;
    int64_t row, column; // the north tiles are in row -1
    ts_channel *in[DIRECTIONS], *out[DIRECTIONS];
    ts_buffer *store;   // a memory tile's columns, or its rotations
    ts_buffer *weights; // of the rows, in the memory tiles of column 0
    ts_buffer *runs;    // in an east tile: a count for each of its rotations
} Tile;

typedef enum { COMPUTE_ROTATIONS, APPLY_ROTATIONS, UNDO_ROTATIONS } Work;

// A phase, as one tile sees it.
typedef struct {
    Work work;
    int64_t block;
    ts_span pivots;  // the rows, and columns, of the block whose rotations it uses
    ts_span columns; // that flow through the array
    Direction flow;
    int64_t rank;   // of the tile's row: its pivot row is pivots.first + rank
    int64_t matrix; // of the batch
} Phase;

typedef void TakePart(ts_task *task, const Tile *tile, const Phase *phase);

// Calls `take_part` for every phase of each of the array's matrices in turn.
void qr_run_phases(ts_task *task, const Tile *tile, TakePart *take_part);

// The rows that are rotated against the tile's pivot row.
static inline int64_t qr_rows_below(const Tile *tile, const Phase *phase) {
    return tile->array->qr.m - phase->pivots.first - phase->rank - 1;
}

void qr_run_compute_tile(ts_task *task, const void *tile);
void qr_run_column_tile(ts_task *task, const void *tile);
void qr_run_rotation_tile(ts_task *task, const void *tile);
