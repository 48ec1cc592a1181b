// Rough times of strip loops, from their sizes alone. They serve only to choose what to fuse and
// where to hand over, before the run, and no report shows them.
//
// A loop takes as long as its busiest team or its busiest resource, whichever is longer, and then
// one step of the other, which nothing hides.
#pragma once

#include "study/experiment/fusion/strip_table.h"

// Both go by where the plans' arguments are bound, and take the others to be in DDR.
// The first is for any plan of a stage on its own, with the conversions of its inputs.
double estimate_stage_cycles(const Stage *stage, const ts_plan *plan);
double estimate_fused_cycles(const StripTable *table);
