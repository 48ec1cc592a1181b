// Householder reflections on the PEs of one cluster, of matrices in its scratchpad. A panel's
// reflections, one after the other, make I - y v*.
#pragma once

#include "kernels/qr/reflection.h"

// What the PEs share. The rows of the three matrices are `panel` elements long.
typedef struct {
    Qr qr;
    int64_t panel, members;
    ts_buffer *y;                        // holds the panel, and turns into y column by column
    ts_buffer *v;                        // zero above its diagonal
    ts_buffer *triangle;                 // the panel's part of r
    ts_buffer *squares, *partials, *one; // as a Sharer has them
    ts_barrier *barrier;
} Team;

// A PE's own room, for a panel's products with its columns.
typedef struct {
    const Team *team;
    int64_t index;
    ts_buffer *products; // an element for each
    ts_buffer *parts;    // four words for each, if they are complex
    ts_buffer *row;      // a row of a panel
} Member;

// Factors the panel in team->y. Every PE calls it, and takes a share of the rows. The results are
// whole after the next barrier.
void householder_factor(ts_task *task, const Member *member, int64_t rows, int64_t columns);

// The two halves of c -= left right* c. The first returns right* c, in member->products.
ts_view householder_project(ts_task *task, const Member *member, ts_view right, ts_view c);
void householder_subtract(ts_task *task, const Member *member, ts_view c, ts_view left,
                          ts_view products);
