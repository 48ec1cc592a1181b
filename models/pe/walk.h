// Goes through a view, word by word.
#pragma once

#include "models/parts/region.h"

typedef struct {
    float *words;
    int64_t offset;  // of the next word
    int64_t left[2]; // on axes 0 and 1
    ts_view view;
} Walk;

static inline Walk walk_of(ts_view view) {
    view = view_simplified(view);
    return (Walk){view.buffer->words, view.offset, {view.count[0], view.count[1]}, view};
}

// Starts again, for a view of the same shape.
static inline void walk_restart(Walk *walk, ts_buffer *buffer, int64_t offset) {
    walk->words = buffer->words;
    walk->view.buffer = buffer;
    walk->view.offset = walk->offset = offset;
    walk->left[0] = walk->view.count[0];
    walk->left[1] = walk->view.count[1];
}

// Moves on by `count` words, which is at most left[0].
static inline void walk_skip(Walk *walk, int64_t count) {
    const ts_view *view = &walk->view;
    walk->offset += count * view->stride[0];
    if (G_LIKELY(walk->left[0] -= count))
        return;
    walk->left[0] = view->count[0];
    walk->offset += view->stride[1] - view->count[0] * view->stride[0];
    if (--walk->left[1])
        return;
    walk->left[1] = view->count[1];
    walk->offset += view->stride[2] - view->count[1] * view->stride[1];
}

// The index of the next element, in a buffer of any type.
static inline int64_t walk_next_index(Walk *walk) {
    int64_t index = walk->offset;
    walk_skip(walk, 1);
    return index;
}

// In a buffer of float32.
static inline float *walk_next(Walk *walk) {
    float *word = &walk->words[walk->offset];
    walk_skip(walk, 1);
    return word;
}
