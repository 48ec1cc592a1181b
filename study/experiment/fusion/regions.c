#include "study/experiment/fusion/regions.h"

#include "kernels/common/spans.h"

#include <string.h>

ts_region region_hull(ts_region a, ts_region b) {
    if (!region_elements(a) || !region_elements(b))
        return region_elements(a) ? a : b;
    return (ts_region){span_hull(a.rows, b.rows), span_hull(a.columns, b.columns)};
}

ts_region region_within(ts_region region, ts_region bounds) {
    return (ts_region){ts_clip(region.rows, bounds.rows.first, ts_end(bounds.rows)),
                       ts_clip(region.columns, bounds.columns.first, ts_end(bounds.columns))};
}

bool regions_are_equal(ts_region a, ts_region b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

bool input_keeps_rows(ts_patch input, ts_patch matrix) {
    bool takes_elements = input.parts == matrix.parts && input.offset % matrix.parts == 0 &&
                          input.step % matrix.parts == 0;
    int64_t last = input.offset % matrix.pitch + (input.columns - 1) * input.step;
    return takes_elements && last < matrix.pitch &&
           (input.pitch == matrix.pitch || input.pitch == 0);
}

bool input_shares_border(ts_patch input, ts_region region, ts_patch matrix) {
    ts_region inside = region_within(region, region_of_all(input));
    bool has_all_columns = input.columns == matrix.columns && input.step == matrix.step;
    bool has_all_rows = input.rows == matrix.rows && input.pitch == matrix.pitch;
    if (regions_are_equal(inside, region) || !region_elements(region))
        return true;
    return input_keeps_rows(input, matrix) &&
           (has_all_columns || inside.columns.count == region.columns.count) &&
           (has_all_rows || inside.rows.count == region.rows.count);
}

// Just the rows from its first number to its last, or a part of one.
static ts_region rows_around(ts_patch part, ts_patch matrix) {
    int64_t first = part.offset;
    int64_t last =
        first + (part.rows - 1) * part.pitch + (part.columns - 1) * part.step + part.parts - 1;
    ts_span rows = {first / matrix.pitch, last / matrix.pitch - first / matrix.pitch + 1};
    if (rows.count > 1)
        return (ts_region){rows, {0, matrix.columns}};
    int64_t column = first % matrix.pitch / matrix.parts;
    return (ts_region){rows, {column, last % matrix.pitch / matrix.parts - column + 1}};
}

ts_region input_region_in(ts_patch input, ts_region region, ts_patch matrix) {
    if (!region_elements(region))
        return (ts_region){0};
    if (!input_keeps_rows(input, matrix))
        return rows_around(ts_crop(input, region.rows, region.columns), matrix);
    int64_t row = input.offset / matrix.pitch, column = input.offset % matrix.pitch / matrix.parts;
    int64_t step = input.step / matrix.parts;
    return (ts_region){
        input.pitch ? (ts_span){row + region.rows.first, region.rows.count} : (ts_span){row, 1},
        {column + region.columns.first * step, (region.columns.count - 1) * step + 1},
    };
}

ts_patch holding_crop(const Holding *holding, ts_region region) {
    region.rows.first -= holding->held.rows.first;
    region.columns.first -= holding->held.columns.first;
    return ts_crop(holding->room, region.rows, region.columns);
}

ts_patch holding_input(const Holding *holding, ts_patch input, ts_region region) {
    ts_patch matrix = holding->matrix, patch = ts_crop(input, region.rows, region.columns);
    ts_region there = input_region_in(input, region, matrix);
    int64_t skipped = patch.offset - ts_crop(matrix, there.rows, there.columns).offset;
    patch.buffer = holding->room.buffer;
    patch.offset = region_elements(region) ? holding_crop(holding, there).offset + skipped : 0;
    if (patch.pitch && input_keeps_rows(input, matrix))
        patch.pitch = holding->room.pitch;
    return patch;
}
