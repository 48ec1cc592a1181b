// `fuse: auto`: the groups with the least estimated time that a greedy search finds.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// For a pipeline whose stages are still each alone.
void auto_fuse(Pipeline *pipeline);
// The same, but it joins all that can be, whether or not they fit or gain.
void auto_fuse_longest(Pipeline *pipeline);
