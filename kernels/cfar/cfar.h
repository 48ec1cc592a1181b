// Detection at a constant false-alarm rate, along each row of x or over its last two axes.
//
// A cell is a detection if its power is more than mu times the noise, which is estimated from its
// training cells. Those are in a leading half, L, and a trailing one, T:
//
//     L L L L L T T T T     window_rows
//     L L . . . . . T T     guard_rows
//     L L . . x . . T T
//     L L . . . . . T T
//     L L L L T T T T T
//               guard, window
//
// In one dimension there is only the middle row.
#pragma once

#include "models/include/tilesim_strips.h"

// These two are in the order of their keys' choices.
typedef enum { CFAR_CA, CFAR_GO, CFAR_SO, CFAR_OS } CfarMethod;
typedef enum { CFAR_TRUNCATE, CFAR_WRAP, CFAR_SKIP } CfarEdges;

typedef struct {
    int64_t length, window, guard;
    int64_t reach; // guard + window
    CfarEdges edges;
} CfarAxis;

typedef struct {
    // Along a row, and down a matrix. In one dimension all the rows are one matrix.
    CfarAxis across, down;
    int64_t rows;  // of all the matrices
    int64_t parts; // words in a cell of x
    bool is_power; // x needs no squaring
    CfarMethod method;
    int64_t rank;
    double mu, pfa;    // one of them is 0
    double *solved_mu; // with a pfa, for each overhang; 0 until it is needed
    ts_buffer *x, *detections;
    ts_number_type type, power_type; // the second holds a window's sum
} Cfar;

// Refuses a problem that makes no sense, and settles the keys that depend on the method.
void cfar_validate(ts_plan *plan);
Cfar cfar_of(ts_plan *plan);

static inline bool cfar_has_two_axes(const Cfar *cfar) {
    return cfar->down.reach > 0;
}

// Of a whole window.
static inline int64_t cfar_training_cells(const Cfar *cfar) {
    return (2 * cfar->down.reach + 1) * (2 * cfar->across.reach + 1) -
           (2 * cfar->down.guard + 1) * (2 * cfar->across.guard + 1);
}

void cfar_plan_quadrants(ts_plan *plan);
void cfar_plan_split(ts_plan *plan);
void cfar_plan_blocked(ts_plan *plan);
void cfar_check(ts_plan *plan);
