// Cuts a region of a stage's output into strips, and a strip into the shares of a cluster's PEs.
#pragma once

#include "study/experiment/fusion/chain.h"

// Only a corner turn has a use for the last two.
typedef enum { STRIPS_OF_ROWS, STRIPS_OF_SQUARES, STRIPS_OF_COLUMNS } StripShape;

typedef struct {
    int64_t elements;
    StripShape shape;
    int64_t matrix_rows; // if not 0, a strip lies within one run of so many rows, or has whole runs
    int64_t clusters;    // if not 0, strips shrink until that many can have equal numbers of them
} StripSize;

// Appends the strips to an array of ts_region, row by row. Returns false, at once, if there would
// be more than `most`.
bool cut_into_strips(const ts_strip_loop *loop, ts_region region, StripSize size, int64_t most,
                     GArray *strips);

// The smallest region of whole cells that holds this one.
ts_region cut_whole_cells(const ts_strip_loop *loop, ts_region region);
// A PE's part of a region of whole cells. The first PE's is the largest.
ts_region cut_share(const ts_fusion *fusion, ts_region region, int64_t members, int64_t member);
