// What the stream mappings share that put their tiles in a line.
#pragma once

#include "models/include/tilesim.h"

#include <inttypes.h>

// On a grid with too few columns, the line turns back at each edge.
static inline ts_place tile_line_place(int64_t index, int64_t columns) {
    int64_t row = index / columns, column = index % columns;
    return ts_on_grid(row % 2 ? columns - 1 - column : column, row);
}

// Refuses a `mapping.r` that needs more tiles than there are.
static inline void tile_line_expect_room(ts_plan *plan, int64_t r, int64_t tiles) {
    if (!ts_fits(plan, tiles, 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " tiles, but there is room for %" PRId64, r,
                  tiles, ts_machine_of(plan)->tiles);
}
