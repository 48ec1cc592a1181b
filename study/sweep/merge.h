// Joins the shards of a sweep into the bytes that the whole sweep would have written.
#pragma once

#include "study/sweep/sweep.h"

// `paths` ends with NULL, and may be in any order. Refuses, by name, shards that are missing,
// repeated, cut short or of another sweep.
bool merge_shards(char *const *paths, const char *output, SweepTally *tally, GError **error);
