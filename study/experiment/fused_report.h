// What a run tells of its fused groups.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Of one of a group's loops.
typedef struct {
    uint64_t stages;
    int64_t rows, columns; // of the largest strip of its last stage's output
    int64_t strips;
} LoopFigures;

LoopFigures fused_loop_figures(const StripTable *table, int loop);

// The report's `fused`.
json_t *fused_to_json(const Pipeline *pipeline);
