// How often frames can come.
#pragma once

#include "study/experiment/pipeline/pacer.h"

// Enough for a pipeline that runs flat out to settle.
int64_t period_frames_to_measure(const Pipeline *pipeline);
// The cycles from one frame to the next, in a run of several that has finished.
double period_sustained(const Pipeline *pipeline, const Pacer *pacer, const Runtime *runtime);
