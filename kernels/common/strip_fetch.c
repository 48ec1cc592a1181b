#include "kernels/common/strip_fetch.h"

#include <string.h>

Fetch fetch_of(ts_patch whole, ts_region needed) {
    ts_span rows = ts_clip(needed.rows, 0, whole.rows),
            columns = ts_clip(needed.columns, 0, whole.columns);
    if (!rows.count || !columns.count)
        return (Fetch){.rows = needed.rows.count, .columns = needed.columns.count};
    ts_region inside = {{rows.first - needed.rows.first, rows.count},
                        {columns.first - needed.columns.first, columns.count}};
    return (Fetch){ts_crop(whole, rows, columns), inside, needed.rows.count, needed.columns.count};
}

ts_patch patch_without_repeats(ts_patch patch) {
    patch.rows = patch.pitch ? patch.rows : ts_smaller(patch.rows, 1);
    patch.columns = patch.step ? patch.columns : ts_smaller(patch.columns, 1);
    return patch;
}

static ts_dma start_copy(ts_task *task, ts_patch to, ts_patch from) {
    if (!from.rows || !from.columns)
        return (ts_dma){0};
    return ts_dma_start(task, ts_patch_view(patch_without_repeats(to)),
                        ts_patch_view(patch_without_repeats(from)));
}

void patch_clear_around(ts_task *task, ts_patch copy, ts_region inside) {
    ts_span across = {0, copy.columns};
    int64_t bottom = ts_end(inside.rows), right = ts_end(inside.columns);
    const ts_region borders[] = {
        {{0, inside.rows.first}, across},
        {inside.rows, {0, inside.columns.first}},
        {inside.rows, {right, copy.columns - right}},
        {{bottom, copy.rows - bottom}, across},
    };
    for (int i = 0; i < TS_COUNT(borders); i++)
        ts_patch_clear(task,
                       patch_without_repeats(ts_crop(copy, borders[i].rows, borders[i].columns)));
}

bool fetches_match(const Fetch *a, const Fetch *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

ts_dma fetch_start(ts_task *task, const Fetch *fetch, ts_patch copy) {
    ts_region inside = fetch->inside;
    ts_dma get = start_copy(task, ts_crop(copy, inside.rows, inside.columns), fetch->source);
    patch_clear_around(task, copy, inside);
    return get;
}
