// Spans of rows or columns, as kernels and fused groups deal and join them.
#pragma once

#include "models/include/tilesim_strips.h"

// As ts_share, in whole cells of that size. Only the span's last cell may be short.
static inline ts_span span_share(ts_span span, int64_t cell, int64_t parts, int64_t index) {
    ts_span cells = ts_share(ts_divide_up(span.count, cell), parts, index);
    int64_t first = ts_smaller(cells.first * cell, span.count);
    return ts_within(span, (ts_span){first, ts_smaller(cells.count * cell, span.count - first)});
}

// The shortest that holds both.
static inline ts_span span_hull(ts_span a, ts_span b) {
    int64_t first = ts_smaller(a.first, b.first);
    return (ts_span){first, ts_larger(ts_end(a), ts_end(b)) - first};
}
