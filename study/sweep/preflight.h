// Finds the faults that would spoil every point of a sweep, before any point runs.
#pragma once

#include "study/experiment/run.h"
#include "study/sweep/points.h"

// Refuses a swept key that does not exist, and a file that cannot be read whatever the point. A
// value that is wrong, or a mapping that does not fit, is left for its own point to report.
bool preflight_check(const Points *points, GError **error);
// What a point's stages have noted, and a note for each label that is spelt as a key of its kernel.
json_t *preflight_notes(const Points *points, const Run *run);
