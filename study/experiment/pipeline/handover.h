// Gives the tensors that pass between stages their places, in scratchpad or in DDR.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Decides what is fused and where the rest is handed over, and makes sure that every group fits
// beside the tensors that it must leave alone. It settles each producer's `handover` and each fused
// group's strips, and plans again the stages that have less room.
bool handovers_settle(Pipeline *pipeline, GError **error);
