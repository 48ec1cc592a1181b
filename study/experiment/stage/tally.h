// What a stage has done, summed over its frames.
#pragma once

#include "models/runtime/results.h"

typedef struct {
    int64_t frames;
    Cycle first_start, last_end, busy_cycles;
    double tile_cycles;     // its busy cycles, times the tiles that it had
    double row_wait_cycles; // of a DDR channel while it ran, whichever stage the rows were for
    LaunchResults counters; // of its kernel and its conversions
    CheckResults check;
    Powers chain; // of its outputs, against those of the same chain in float32
} Tally;

static inline void tally_add_time(Tally *tally, Cycle cycles, int64_t tiles) {
    tally->busy_cycles += cycles;
    tally->tile_cycles += (double)cycles * (double)tiles;
}
