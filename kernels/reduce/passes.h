// How the blocked style cuts a reduction.
#pragma once

#include "kernels/reduce/pass.h"

typedef struct {
    int64_t slices;
    int64_t pes; // of the whole machine
    Pass first;  // over the first slice
    Pass second; // over the sums of the slices, if there are several. Its x is not yet those.
} Passes;

// By `mapping.chunk`, `slices` and `pes`, which it chooses as far as the user has not.
Passes passes_choose(ts_plan *plan, Reduction reduction, int64_t buffers);
