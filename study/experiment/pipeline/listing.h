// The launch that makes a list: an output with the indices of another's ones. It follows the
// kernels of the stage's group, on the stage's clusters, so it works with any mapping.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Placed, and bound as the stage's present plan is.
ts_plan *listing_plan_new(const Stage *stage, const Argument *list, int64_t reserved_bytes,
                          GError **error);
// Once that plan has run: gives the list its number of rows.
void listing_conclude(const Stage *stage, Argument *list, const ts_plan *plan);
