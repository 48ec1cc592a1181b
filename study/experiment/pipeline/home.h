// Which clusters hold each tensor that is handed over in scratchpad: the experiment's `data`.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Sets the `home` of every hand-over, and may move stages. Whether it fits there is found out
// later.
bool home_choose(Pipeline *pipeline, GError **error);
// Adds `data` to an experiment, with a strategy's choices written out.
void home_to_json(const Pipeline *pipeline, json_t *experiment);
