// What a stage has done, summed over its frames.
#pragma once

#include "models/runtime/results.h"

typedef struct {
    int64_t frames;
    Cycle first_start, last_end, busy_cycles;
    double row_wait_cycles; // of a DDR channel while it ran, whichever stage the rows were for
    LaunchResults counters; // of its kernel and its conversions
    CheckResults check;
    Powers chain; // of its outputs, against those of the same chain in float32
} Tally;
