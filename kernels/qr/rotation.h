// Fast Givens rotations. A row is kept as its true value over the root of a weight, which lets a
// rotation of a pivot row x and another row y do without its cosine:
//
//     x' = x + conj(b) y        y' = y - a x
//
// Weights only fall, and the rows grow to match. Before that could overflow, or where the pivot is
// zero, a full rotation takes the place of the fast one, and brings both weights back to 1:
//
//     x' = p x + conj(b) y      y' = t y - a x
#pragma once

#include "models/include/tilesim.h"

// On a channel it is a, b and, if it is full, p and t.
typedef struct {
    bool is_full;
    ts_word words[6];
} Rotation;

static inline int64_t rotation_words(int64_t width, bool is_full) {
    return 2 * (width + is_full);
}

// The element of a pivot row that lies on the diagonal. It is real, and not negative.
typedef struct {
    ts_word value, weight;
} Pivot;

// The rotation that makes `element` zero. It updates the pivot, and the weight of the element's
// row. rotation_fully can also start a pivot, from a value of 0 and a weight of 1.
Rotation rotation_for(ts_task *task, int64_t width, Pivot *pivot, const ts_word *element,
                      ts_word *weight);
Rotation rotation_fully(ts_task *task, int64_t width, Pivot *pivot, const ts_word *element,
                        ts_word *weight);

// A tile that holds an element x of a pivot row, while the other rows' elements pass through it.
typedef struct {
    int64_t width;
    bool undoes; // it applies each rotation's adjoint, and is sent b before a
    ts_channel *rows_in, *rows_out;
    ts_channel *rotations_in, *rotations_out; // the last tile of a row has no rotations_out
    ts_word x[2];
} Rotor;

// Applies the next `count` rotations, all fast, to as many rows.
void rotation_apply_fast(ts_task *task, Rotor *rotor, int64_t count);
// Receives a full rotation and forwards it.
Rotation rotation_pass_full(ts_task *task, const Rotor *rotor);
// The two halves of a full rotation. The first gives the new y, and must come first.
void rotation_send_row(ts_task *task, const Rotor *rotor, const Rotation *full, const ts_word *y);
void rotation_update_pivot(ts_task *task, Rotor *rotor, const Rotation *full, const ts_word *y);

// Fast rotations go in runs, so that tiles need not test each. A run starts with its length, which
// is `most` halved some times, and is 0 before a full rotation. Both return it.
int64_t rotation_announce(ts_task *task, ts_channel *channel, int64_t most, int64_t fast_ones);
int64_t rotation_await(ts_task *task, ts_channel *channel, ts_channel *next, int64_t most);
