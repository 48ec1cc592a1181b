// Chu and Mahlke's strategies, with a pipeline's stages as the computation and its hand-overs as
// the data.
#pragma once

#include "study/experiment/pipeline/pipeline.h"
#include "study/partition/strategy.h"

// Sets each hand-over's home. Greedy and global also move the stages that are free to move.
bool locality_place(Pipeline *pipeline, Strategy strategy, GError **error);
