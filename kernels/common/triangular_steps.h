// The mapping of `cholesky` and `solve` for large matrices. The whole machine takes a list of
// steps, with a barrier after each. A step is a strip loop, whose tiles are dealt over the
// clusters.
//
// A panel step finishes the part of the result that belongs to `block` pivots. An update step then
// subtracts a product of finished parts from some of what is left, which waits in DDR. Updates come
// in the order of a recursion by halves, so most of the work is in a few large multiplies:
//
//     after panel    0    1      2    3          4    5      6
//     the terms of   0    0-1    2    0-3        4    4-5    6
//     update         1    2-3    3    4-7        5    6-7    7
#pragma once

#include "kernels/common/sizes.h"
#include "kernels/common/triangular_product.h"
#include "models/include/driver.h"

typedef struct {
    ts_span terms, targets;
} Update;

// The update that follows the first `done` of n pivots, where they come in blocks of that size.
static inline Update update_after(int64_t done, int64_t block, int64_t n) {
    int64_t blocks = done / block, size = (blocks & -blocks) * block;
    return (Update){{done - size, size}, {done, ts_smaller(size, n - done)}};
}

// A tensor as a stack of matrices of n rows.
typedef struct {
    ts_patch whole;
    bool is_shared; // it has one matrix, which serves for all
    bool is_transposed;
} Stack;

// The transpose is taken, if the stack has one, of a patch that was fetched from it.
static inline ts_patch stack_oriented(const Stack *stack, ts_patch patch) {
    return stack->is_transposed ? ts_patch_transposed(patch) : patch;
}

typedef struct {
    int64_t block;   // pivots in a panel
    int64_t edge;    // a tile has at most its square of elements
    int64_t chunk;   // terms in a piece of an update
    int64_t buffers; // of the strip loop
    double cycles;   // an estimate; infinite if they do not fit
} StepSizes;

// The most rows or columns across its pivots that a tile of a panel step has.
static inline int64_t steps_panel_length(StepSizes sizes) {
    return ts_larger(sizes.edge * sizes.edge / sizes.block, 1);
}

enum { PANEL_ROOMS = 3 };

typedef struct {
    const char *name;
    ts_number_type type;
    int64_t numbers;
} PanelRoomSize;

// What each PE has for panel steps.
typedef struct {
    PanelRoomSize rooms[PANEL_ROOMS];
} PanelRoomSizes;

static inline int64_t panel_rooms_words(PanelRoomSizes sizes) {
    int64_t words = 0;
    for (int i = 0; i < PANEL_ROOMS; i++)
        words += ts_words_of(sizes.rooms[i].type, sizes.rooms[i].numbers) + SIZE_ALIGNMENT_WORDS;
    return words;
}

typedef struct {
    ts_buffer *buffers[PANEL_ROOMS];
} PanelRooms;

// A tile of a panel step. Its strip's first input is the tile as the updates have left it, and the
// second is the panel's block of the diagonal.
typedef struct {
    const void *problem;
    ts_span pivots;
    ts_region region;        // within its matrix
    const PanelRooms *rooms; // of each PE of the team
} PanelTile;

typedef struct StepsDef {
    const void *problem; // it must last as long as the plan
    int64_t n, batch;
    ts_patch result;
    Stack start;       // from which the products are subtracted
    Stack left, right; // their factors
    Conjugation conjugation;
    // The pivots are the result's columns, and only its lower triangle is updated. The diagonal
    // comes from there. Otherwise they are its rows, and the diagonal is the left factor's.
    bool is_factorisation;
    bool is_backward; // the last pivot comes first
    void (*finish_panel)(ts_task *task, const ts_strip *strip, const PanelTile *tile);
    // For that many pivots, and that many of the rows or columns across them.
    PanelRoomSizes (*panel_rooms)(const void *problem, int64_t pivots, int64_t across);
    // About how long one of so many PEs takes for those.
    double (*panel_cycles)(const struct StepsDef *def, int64_t pivots, int64_t across,
                           int64_t members);
    ts_rates rates;
} StepsDef;

// Indices that are counted from the first pivot to be taken, as indices of the matrix.
static inline ts_span span_in_order(ts_span span, bool is_backward, int64_t n) {
    return is_backward ? (ts_span){n - ts_end(span), span.count} : span;
}
