#include "kernels/cfar/strips.h"

#include "kernels/common/sizes.h"

#include <math.h>

// A row is cut at multiples of the window if a chunk holds one, so that no sum depends on where.
static Strips strips_of_rows(const Cfar *cfar, int64_t chunk) {
    int64_t n = cfar->across.length, window = cfar->across.window,
            even = size_of_even_pieces(n, chunk);
    int64_t windows = ts_smaller(ts_divide_up(even, window), chunk / window);
    return (Strips){.height = ts_smaller(ts_larger(chunk / n, 1), cfar->rows),
                    .width = windows && even < n ? windows * window : even};
}

// A block has the least halo if it has the shape of the window. A row also costs about as much to
// start as some cells do, which makes the best block wider.
static Strips strips_of_matrices(const Cfar *cfar, int64_t chunk) {
    enum { ROW_START_CELLS = 8 };
    int64_t rows = cfar->down.length, n = cfar->across.length;
    if (chunk >= rows * n)
        return (Strips){.height = ts_smaller(chunk / (rows * n) * rows, cfar->rows), .width = n};
    double aspect = (double)(cfar->across.reach + ROW_START_CELLS) / (double)cfar->down.reach;
    int64_t height =
        size_of_even_pieces(rows, ts_smaller(lround(sqrt((double)chunk / aspect)), chunk));
    int64_t width = size_of_even_pieces(n, chunk / height);
    return (Strips){.height = size_of_even_pieces(rows, chunk / width), .width = width};
}

// The rows after which the strips start again.
static int64_t period_of(const Cfar *cfar, Strips strips) {
    return ts_larger(strips.height, cfar->down.length);
}

Strips cfar_strips(const Cfar *cfar, int64_t chunk) {
    Strips strips =
        cfar_has_two_axes(cfar) ? strips_of_matrices(cfar, chunk) : strips_of_rows(cfar, chunk);
    int64_t period = period_of(cfar, strips);
    strips.count = ts_divide_up(cfar->rows, period) * ts_divide_up(period, strips.height) *
                   ts_divide_up(cfar->across.length, strips.width);
    return strips;
}

ts_region cfar_strip(const Cfar *cfar, Strips strips, int64_t number) {
    int64_t across = ts_divide_up(cfar->across.length, strips.width), band = number / across;
    int64_t period = period_of(cfar, strips), bands = ts_divide_up(period, strips.height);
    ts_span rows = ts_piece(cfar->rows, period, band / bands);
    return (ts_region){ts_within(rows, ts_piece(rows.count, strips.height, band % bands)),
                       ts_piece(cfar->across.length, strips.width, number % across)};
}

// The row, or the matrices, that a span lies in.
static ts_span bounds_of(const CfarAxis *axis, ts_span span) {
    return (ts_span){span.first - span.first % axis->length, ts_larger(axis->length, span.count)};
}

static ts_span near_span(const CfarAxis *axis, ts_span span) {
    return ts_clip(bounds_of(axis, span), span.first - axis->reach, ts_end(span) + axis->reach);
}

// Windows that pass both ends have the whole axis near them, so there is never more than one.
static ts_span far_span(const CfarAxis *axis, ts_span span) {
    ts_span bounds = bounds_of(axis, span);
    if (axis->edges != CFAR_WRAP || near_span(axis, span).count == bounds.count)
        return (ts_span){0};
    int64_t before = bounds.first - (span.first - axis->reach);
    if (before > 0)
        return (ts_span){ts_end(bounds) - before, before};
    return (ts_span){bounds.first, ts_larger(ts_end(span) + axis->reach - ts_end(bounds), 0)};
}

ts_region cfar_source_region(const Cfar *cfar, ts_region strip, int source) {
    ts_span rows = (source & CFAR_FAR_ROWS ? far_span : near_span)(&cfar->down, strip.rows);
    ts_span columns =
        (source & CFAR_FAR_COLUMNS ? far_span : near_span)(&cfar->across, strip.columns);
    return rows.count && columns.count ? (ts_region){rows, columns} : (ts_region){0};
}

static ts_span hull_span(const CfarAxis *axis, ts_span span) {
    return far_span(axis, span).count ? bounds_of(axis, span) : near_span(axis, span);
}

ts_region cfar_sources_hull(const Cfar *cfar, ts_region strip) {
    return (ts_region){hull_span(&cfar->down, strip.rows), hull_span(&cfar->across, strip.columns)};
}

static int64_t longest_span(const CfarAxis *axis, int64_t count, bool is_far) {
    if (count >= axis->length)
        return is_far ? 0 : count;
    if (is_far)
        return axis->edges == CFAR_WRAP ? axis->reach : 0;
    return ts_smaller(count + 2 * axis->reach, axis->length);
}

int64_t cfar_source_cells(const Cfar *cfar, Strips strips, int source) {
    return longest_span(&cfar->down, strips.height, source & CFAR_FAR_ROWS) *
           longest_span(&cfar->across, strips.width, source & CFAR_FAR_COLUMNS);
}
