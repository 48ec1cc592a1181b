// Chooses the sizes of triangular_steps.h by their estimated times. A wider panel takes fewer
// steps, but more work that no PE can share. A longer chunk takes fewer pieces, but leaves less
// room for a tile.
#pragma once

#include "kernels/common/triangular_steps.h"

// The other mapping, that of triangular_whole.h.
typedef struct {
    const char *const *keys; // that only it has
    int key_count;
    double cycles; // an estimate; infinite if it does not fit
} WholeOption;

// Settles `mapping.block`. If that makes panels, it gives their sizes.
bool steps_are_chosen(ts_plan *plan, const StepsDef *def, WholeOption whole, StepSizes *sizes);
