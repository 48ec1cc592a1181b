// Chooses the sizes of triangular_steps.h by their estimated times. A wider panel takes fewer
// steps, but more work that no PE can share. A longer chunk takes fewer pieces, but leaves less
// room for a tile.
#pragma once

#include "kernels/common/triangular_steps.h"

StepSizes steps_sizes(ts_plan *plan, const StepsDef *def);
// Settles `mapping.block`, against whole matrices that would take so long.
bool steps_are_chosen(ts_plan *plan, const StepsDef *def, StepSizes sizes, double whole_cycles);
