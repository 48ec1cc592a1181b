// Checks a pipeline that has run.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Tallies each stage's comparisons. It fails only if a check cannot be made.
bool checks_run(const Pipeline *pipeline, GError **error);
