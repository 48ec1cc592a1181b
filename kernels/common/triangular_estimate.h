// Rough times on a usual machine, by which `cholesky` and `solve` rank their mappings. No reported
// figure comes from them.
#pragma once

#include <math.h>
#include <stdint.h>

// The least that DDR reads or writes.
enum { BURST_WORDS = 16 };

static inline double ddr_cycles_for(int64_t words) {
    return (double)words / 10;
}

// Of so many rounds, each of which computes for so long, while DMA takes `moving` for them all. The
// first get and the last put are not hidden.
static inline double overlapped_cycles(double computing, double moving, int64_t rounds) {
    double moving_each = moving / (double)rounds;
    return (double)rounds * fmax(computing, moving_each) + fmin(computing, moving_each);
}
