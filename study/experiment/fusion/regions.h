// Regions of a tensor, as its writer and its readers see it. The writer's output is a dense matrix.
// A reader's input is a patch of that, which may repeat it, skip in it or give it another shape.
#pragma once

#include "models/include/tilesim_strips.h"

static inline int64_t region_elements(ts_region region) {
    return region.rows.count * region.columns.count;
}

static inline ts_region region_of_all(ts_patch patch) {
    return (ts_region){{0, patch.rows}, {0, patch.columns}};
}

// The smallest that holds both. An empty region has no place.
ts_region region_hull(ts_region a, ts_region b);
ts_region region_within(ts_region region, ts_region bounds);
bool regions_are_equal(ts_region a, ts_region b);

// Whether the input's rows lie each within a row of the matrix.
bool input_keeps_rows(ts_patch input, ts_patch matrix);
// Whether what lies outside the input, of a region, also lies outside the matrix.
bool input_shares_border(ts_patch input, ts_region region, ts_patch matrix);
// The part of the matrix that holds a region of the input.
ts_region input_region_in(ts_patch input, ts_region region, ts_patch matrix);

// A room that holds a region of a matrix.
typedef struct {
    ts_patch matrix, room;
    ts_region held;
} Holding;

// Where a region of the matrix lies in the room.
ts_patch holding_crop(const Holding *holding, ts_region region);
// The same for a region of an input. One that does not keep the rows needs a room with no gaps.
ts_patch holding_input(const Holding *holding, ts_patch input, ts_region region);
