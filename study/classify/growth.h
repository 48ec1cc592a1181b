// The growing problems on which a kernel is classified.
#pragma once

#include "study/sweep/points.h"

typedef struct {
    Points *points;
    const char *size_key;  // within `problem`
    int64_t count, stride; // size i is point i x stride
    bool is_open;          // the sizes are not the user's: some may be too small, or too costly
} Growth;

// Follows the axis of the sweep that holds a size, with any other at its first value. If there is
// none, problem.n grows. Says in `notes` what it ignores.
bool growth_init(Growth *growth, const Node *experiment, GPtrArray *notes, GError **error);
void growth_clear(Growth *growth);
