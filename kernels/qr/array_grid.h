// How large the systolic QR's arrays are, and how many of them share a batch.
#pragma once

#include "kernels/qr/qr.h"

// An array with its memory tiles is r + 1 wide and r + 2 high.
typedef struct {
    int64_t r;
    int64_t count, across; // of the arrays
} ArrayGrid;

// It refuses keys for which the machine has no room.
ArrayGrid qr_choose_arrays(ts_plan *plan);
