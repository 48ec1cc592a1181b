// A pipeline's keys with every default filled in, and every choice that it has made.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Adds those of the frames, the stages and `fuse` to an experiment.
void pipeline_to_json(const Pipeline *pipeline, json_t *experiment);
// One entry of `stages`.
json_t *pipeline_stage_to_json(const Pipeline *pipeline, const Stage *stage);
