// Searches for the stages to fuse, by simulation where `fuse: auto` goes by estimates.
#pragma once

#include "study/tune/tuner.h"

// Tries `auto`, `none` and the longest groups, and then parts or joins the best one's groups.
bool groupings_try(Tuner *tuner, GError **error);
