// Brings what a strip needs of an input into a room, with zeros for what lies outside the input.
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    ts_patch source;  // the part that lies within the whole; with no buffer if there is none
    ts_region inside; // where that is, in what the strip needs
    int64_t rows, columns;
} Fetch;

Fetch fetch_of(ts_patch whole, ts_region needed);
bool fetches_match(const Fetch *a, const Fetch *b);
// `copy` is the room's patch for all that the strip needs.
ts_dma fetch_start(ts_task *task, const Fetch *fetch, ts_patch copy);

ts_patch patch_without_repeats(ts_patch patch);
void patch_clear_around(ts_task *task, ts_patch copy, ts_region inside);
