#include "study/experiment/fusion/ownership.h"

#include <glib.h>
#include <stdlib.h>

// The places along an axis where needs start, in order.
typedef struct {
    int64_t *starts;
    int64_t count;
    ts_span bounds;
} Axis;

static int compare(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void sort_out_repeats(Axis *axis) {
    qsort(axis->starts, (size_t)axis->count, sizeof *axis->starts, compare);
    int64_t kept = 0;
    for (int64_t i = 0; i < axis->count; i++)
        if (kept == 0 || axis->starts[i] != axis->starts[kept - 1])
            axis->starts[kept++] = axis->starts[i];
    axis->count = kept;
}

static int64_t index_of(const Axis *axis, ts_span needed) {
    const int64_t *found =
        bsearch(&needed.first, axis->starts, (size_t)axis->count, sizeof *axis->starts, compare);
    return found - axis->starts;
}

static ts_span owned_span(const Axis *axis, int64_t index) {
    int64_t first = index > 0 ? axis->starts[index] : axis->bounds.first;
    int64_t end = index + 1 < axis->count ? axis->starts[index + 1] : ts_end(axis->bounds);
    return (ts_span){first, end - first};
}

bool ownership_divide(ts_region *regions, int64_t count, ts_region bounds) {
    g_autofree int64_t *starts = g_new(int64_t, 2 * (size_t)count + 1);
    Axis down = {starts, .bounds = bounds.rows},
         across = {starts + count, .bounds = bounds.columns};
    for (int64_t i = 0; i < count; i++) {
        regions[i] = region_within(regions[i], bounds);
        if (!region_elements(regions[i]))
            continue;
        down.starts[down.count++] = regions[i].rows.first;
        across.starts[across.count++] = regions[i].columns.first;
    }
    sort_out_repeats(&down);
    sort_out_repeats(&across);
    int64_t unowned = down.count * across.count;
    if (unowned == 0 || unowned > count)
        return !region_elements(bounds);

    g_autofree bool *is_owned = g_new0(bool, (size_t)unowned);
    for (int64_t i = 0; i < count; i++) {
        ts_region needed = regions[i];
        regions[i] = (ts_region){0};
        if (!region_elements(needed))
            continue;
        int64_t row = index_of(&down, needed.rows), column = index_of(&across, needed.columns);
        if (is_owned[row * across.count + column])
            continue;
        is_owned[row * across.count + column] = true;
        regions[i] = (ts_region){owned_span(&down, row), owned_span(&across, column)};
        unowned--;
    }
    return unowned == 0;
}
