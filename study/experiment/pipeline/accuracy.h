// What narrow types cost a whole chain: each stage's outputs against those of the same chain in
// float32.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// In any of its stages.
bool accuracy_has_narrow_types(const Pipeline *pipeline);
// Once both have run. It sets each stage's tally.chain.
void accuracy_compare(const Pipeline *pipeline, const Pipeline *in_float32);
