// Which stages are fused: the experiment's `fuse`.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Makes the pipeline's groups, once its stages have their clusters and its hand-overs their homes.
// The sizes of their strips are settled later, with the hand-overs.
bool fuse_choose(Pipeline *pipeline, GError **error);
// Chooses a fused group's strips, for scratchpads of which that much is taken.
bool fuse_size_strips(const Pipeline *pipeline, Group *group, int64_t reserved_bytes,
                      GError **error);
