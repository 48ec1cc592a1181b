// Room on the machine for a systolic array, and for the memory tiles that feed it.
#pragma once

#include "models/include/tilesim.h"

// Whether it fits in its own shape, with a memory tile for each row and one for each column.
bool systolic_array_fits(ts_plan *plan, int64_t rows, int64_t columns);
// Refuses `mapping.r` if there is no room for that many compute and memory tiles, in any shape.
void systolic_array_expect_tiles(ts_plan *plan, int64_t computing, int64_t feeding);
