// What a cell is judged by, wherever it lies: its training cells, and the factor mu.
#pragma once

#include "kernels/cfar/cfar.h"

// How far a window hangs over an edge of its matrix: negative before the start, and positive past
// the end. Cells with the same overhang have the same threshold.
typedef struct {
    int64_t down, across;
} Overhang;

typedef struct {
    int64_t leading, trailing; // the training cells that are really there
    int64_t rank;              // among those, for the ordered statistic
    double mu;                 // infinite for a cell that is skipped
} Threshold;

static inline int64_t cfar_overhang(const CfarAxis *axis, int64_t position) {
    if (axis->edges == CFAR_WRAP)
        return 0;
    return ts_smaller(position - axis->reach, 0) +
           ts_larger(position + axis->reach - (axis->length - 1), 0);
}

Threshold cfar_threshold(const Cfar *cfar, Overhang overhang);
