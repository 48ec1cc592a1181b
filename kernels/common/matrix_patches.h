// Parts of a matrix, for the factorisations and `solve`.
#pragma once

#include "models/include/tilesim_strips.h"

static inline void copy_elements(ts_task *task, ts_patch to, ts_patch from) {
    if (from.rows && from.columns)
        ts_copy(task, ts_patch_view(to), ts_patch_view(from));
}

static inline ts_patch rows_of_patch(ts_patch patch, ts_span rows) {
    return ts_crop(patch, rows, (ts_span){0, patch.columns});
}

// The diagonal, as one row.
static inline ts_patch diagonal_of_patch(ts_patch patch) {
    patch.step += patch.pitch;
    patch.rows = 1;
    return patch;
}
