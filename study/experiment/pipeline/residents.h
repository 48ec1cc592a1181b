// Inputs and outputs with `memory: scratchpad`. They keep their room for the whole run, at the
// start of every scratchpad, below the hand-overs.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Gives each its address, once the stages have been built. It refuses one that does not fit.
bool residents_lay_out(Pipeline *pipeline, GError **error);
