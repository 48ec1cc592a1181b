// A whole mapping, which lists the indices of the ones in a tensor of zeros and ones.
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    ts_buffer *cells;
    ts_shape shape;  // of the cells
    ts_buffer *list; // with room for an index of each
    int64_t rows;    // of the list, once the plan has run
} OnesList;

// The list must last as long as the plan.
void list_ones_plan(ts_plan *plan, OnesList *list);
