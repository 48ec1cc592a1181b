// Both mappings of a kernel that reads each word of its inputs once, and can compute any part of
// its output on its own: the element-wise kernels, and concat.
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    const void *context; // it must last as long as the plan
    ts_patch inputs[2];  // the second may have no buffer
    ts_patch output;
    int64_t run;          // no strip crosses a multiple of this many rows
    bool repeats_rows[2]; // one row of that input serves a whole run
    int64_t products;     // multiplies and multiply-adds, for each element
    bool takes_root;      // for each element
    ts_region (*needs)(const void *context, int input, ts_region region);
    void (*compute)(ts_task *task, const void *context, const ts_strip *strip);
} BandWork;

extern const ts_parameter bands_mapping[];

// In the style that the mapping has.
void bands_plan(ts_plan *plan, BandWork work);
