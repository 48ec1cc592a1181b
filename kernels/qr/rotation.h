// Fast Givens rotations. A row is kept as its true value over the root of a weight, which lets a
// rotation of a pivot row x and another row y do without its cosine:
//
//     x' = x + conj(b) y        y' = y - a x
//
// Weights only fall, and the rows grow to match. Before they have grown far, or where the pivot is
// zero or huge, a full rotation takes the place of the fast one, and brings both weights back to 1:
//
//     x' = p x + conj(b) y      y' = t y - a x
#pragma once

#include "models/include/tilesim.h"

// Its words are p, t, a and b. A fast one has no p and t, and is sent without them.
typedef struct {
    bool is_full;
    ts_word words[6];
} Rotation;

enum { ROTATION_SCALES = 2 };

static inline ts_span rotation_words(int64_t width, bool is_full) {
    int64_t first = is_full ? 0 : ROTATION_SCALES;
    return (ts_span){first, ROTATION_SCALES + 2 * width - first};
}

// The element of a pivot row that lies on the diagonal. It is real, and not negative.
typedef struct {
    ts_word value, weight;
    bool is_huge; // its rows must not grow, so every rotation is a full one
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
void rotation_apply_run(ts_task *task, Rotor *rotor, int64_t count);
// Applies the next rotation. Without rows_in the row is zero, and without rows_out it is dropped.
void rotation_apply(ts_task *task, Rotor *rotor, bool is_full);
