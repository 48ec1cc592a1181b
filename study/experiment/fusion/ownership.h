// Strips need regions of a tensor that overlap, or leave gaps. Yet each element must be computed,
// for its stage's check, and be put just once. So each strip owns the elements from where its need
// starts to where the next one's does.
#pragma once

#include "study/experiment/fusion/regions.h"

// Turns the regions that are needed into those that are owned, which cover `bounds` once. Returns
// false if their starts form no grid.
bool ownership_divide(ts_region *regions, int64_t count, ts_region bounds);
