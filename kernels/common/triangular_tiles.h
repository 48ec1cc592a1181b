// How the steps of triangular_steps.h are cut into tiles.
#pragma once

#include "kernels/common/triangular_steps.h"

// A region of each matrix, in even tiles.
typedef struct {
    ts_region region;
    int64_t down, across;
    bool is_lower; // tiles that lie above the diagonal are left out
    double cycles; // of the step, by an estimate
} Tiles;

int64_t tiles_count(const Tiles *tiles);
ts_region tiles_at(const Tiles *tiles, int64_t number);

// The cuts with the least estimated time. More tiles give more clusters work, but each fetches its
// own factors.
Tiles tiles_of_panel(ts_plan *plan, const StepsDef *def, StepSizes sizes, ts_span pivots);
Tiles tiles_of_update(ts_plan *plan, const StepsDef *def, StepSizes sizes, Update update);

// A PE's block of a tile, counted from the tile's corner.
ts_region tile_share(int64_t rows, int64_t columns, int64_t members, int64_t member);
