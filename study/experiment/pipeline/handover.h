// Gives the tensors that pass between stages their places, in scratchpad or in DDR.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Decides on each, and makes sure that every stage fits beside those that it must leave alone. It
// settles each producer's `handover`, and plans again the stages that have less room.
bool handovers_settle(Pipeline *pipeline, GError **error);

// Takes their addresses in DDR, on a chip that holds nothing yet.
bool handovers_take_ddr(const Pipeline *pipeline, Chip *chip, GError **error);
// Takes the bottom of each scratchpad for those that are in use while the stage runs. No task may
// be running.
void handovers_reserve(const Pipeline *pipeline, const Stage *stage, Chip *chip);
void handovers_release(const Pipeline *pipeline, const Stage *stage, Chip *chip);

// Points the buffers of one of the stage's plans at the copies for that frame.
void handovers_house(const Pipeline *pipeline, const Stage *stage, ts_plan *plan, int64_t frame);
