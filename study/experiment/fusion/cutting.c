#include "study/experiment/fusion/cutting.h"

#include "kernels/common/spans.h"

#include <math.h>

static int64_t width_of(const ts_strip_loop *loop, ts_region region, StripSize size) {
    int64_t tallest =
        size.matrix_rows ? MIN(size.matrix_rows, region.rows.count) : region.rows.count;
    int64_t most = size.elements;
    if (size.shape != STRIPS_OF_ROWS)
        most /= tallest;
    if (size.shape == STRIPS_OF_SQUARES)
        most = MAX(most, (int64_t)exp2(ceil(log2((double)size.elements) / 2)));
    int64_t across = divide_up(region.columns.count, MAX(most, 1));
    if (size.clusters && region.rows.count == 1)
        across = round_up(across, size.clusters);
    return round_up(divide_up(region.columns.count, across), loop->width);
}

static int64_t height_of(const ts_strip_loop *loop, ts_region region, StripSize size,
                         int64_t width) {
    int64_t rows = region.rows.count, height = MAX(size.elements / width, 1);
    bool is_even_already =
        width < region.columns.count || (size.matrix_rows && size.matrix_rows < rows);
    if (size.clusters && !is_even_already)
        height = divide_up(rows, round_up(divide_up(rows, height), size.clusters));
    return round_up(height, loop->height);
}

static ts_span rows_from(int64_t first, int64_t end, int64_t height, int64_t matrix_rows) {
    end = MIN(first + height, end);
    if (!matrix_rows)
        return (ts_span){first, end - first};
    bool has_whole_runs = first % matrix_rows == 0 && end - first >= matrix_rows;
    end = has_whole_runs ? end - end % matrix_rows : MIN(end, round_up(first + 1, matrix_rows));
    return (ts_span){first, end - first};
}

bool cut_into_strips(const ts_strip_loop *loop, ts_region region, StripSize size, int64_t most,
                     GArray *strips) {
    if (!region_elements(region))
        return true;
    if (size.matrix_rows % loop->height)
        size.matrix_rows = 0;
    int64_t width = width_of(loop, region, size), height = height_of(loop, region, size, width);
    int64_t across = divide_up(region.columns.count, width);
    for (int64_t row = region.rows.first; row < ts_end(region.rows);) {
        ts_span rows = rows_from(row, ts_end(region.rows), height, size.matrix_rows);
        if (strips->len + across > most)
            return false;
        for (int64_t i = 0; i < across; i++) {
            ts_region strip = {rows,
                               ts_within(region.columns, ts_piece(region.columns.count, width, i))};
            g_array_append_val(strips, strip);
        }
        row = ts_end(rows);
    }
    return true;
}

static ts_span whole_cells(ts_span span, int64_t cell, int64_t end) {
    int64_t first = span.first - span.first % cell;
    return (ts_span){first, MIN(round_up(ts_end(span), cell), end) - first};
}

ts_region cut_whole_cells(const ts_strip_loop *loop, ts_region region) {
    if (!region_elements(region))
        return (ts_region){0};
    return (ts_region){whole_cells(region.rows, loop->height, loop->output.whole.rows),
                       whole_cells(region.columns, loop->width, loop->output.whole.columns)};
}

static ts_region share_in_grid(const ts_strip_loop *loop, ts_region region, int64_t down,
                               int64_t across, int64_t member) {
    if (member >= down * across)
        return (ts_region){0};
    return (ts_region){span_share(region.rows, loop->height, down, member / across),
                       span_share(region.columns, loop->width, across, member % across)};
}

ts_region cut_share(const ts_fusion *fusion, ts_region region, int64_t members, int64_t member) {
    // A cut across the rows makes shorter loops and more halo, so it must gain this much.
    static const double least_gain = 0.1;
    if (fusion->is_for_team)
        return region;
    int64_t best = 1;
    double least = INFINITY;
    // None can do better than equal shares.
    double even = (double)region_elements(region) / (double)members;
    for (int64_t across = 1; across <= members && even < (1 - least_gain) * least; across++) {
        ts_region largest = share_in_grid(&fusion->loop, region, members / across, across, 0);
        if ((double)region_elements(largest) < (1 - least_gain) * least) {
            best = across;
            least = (double)region_elements(largest);
        }
    }
    return share_in_grid(&fusion->loop, region, members / best, best, member);
}
