// Gives the tensors that pass between stages their places, in scratchpad or in DDR.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Decides on each, and makes sure that every stage fits beside those that it must leave alone. It
// settles each producer's `handover`, and plans again the stages that have less room.
bool handovers_settle(Pipeline *pipeline, GError **error);

// Gives them their buffers, in a runtime that holds nothing yet.
bool handovers_allocate(const Pipeline *pipeline, Runtime *runtime, GError **error);
// Keeps the bottom of each scratchpad for those that are in use while the stage runs. No task may
// be running.
void handovers_reserve(const Pipeline *pipeline, const Stage *stage, Runtime *runtime);
// Binds the arguments of one of the stage's plans that are handed over, for that frame.
void handovers_bind(const Pipeline *pipeline, const Stage *stage, ts_plan *plan, int64_t frame);
