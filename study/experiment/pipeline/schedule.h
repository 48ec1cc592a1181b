// Starts each frame of each stage when its inputs are ready, its clusters are free, and its last
// outputs have been read. The oldest frame goes first.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

typedef struct {
    Cycle start, end;
} Interval;

// The cycles of a chain of tasks through the stages, by stage and cause.
typedef Cycle Chain[MAX_STAGES][CAUSE_COUNT];

typedef struct Schedule Schedule;

// Launches the stages that can start at cycle 0. Each frame of a stage is checked
// before the next replaces it; the last is left to the caller.
Schedule *schedule_new(Pipeline *pipeline, Chip *chip, GError **error);
// Fills the inputs that no file or stage gives. Call it before the engine runs.
bool schedule_generate(const Schedule *schedule, GError **error);
void schedule_free(Schedule *schedule);

// Names the stages that are running in an error that is already set.
void schedule_blame(const Schedule *schedule, GError **error);

// These two are for a run that has finished.
Interval schedule_frame(const Schedule *schedule, int64_t frame);
// The chain that finished last. Its cycles add up to the run's.
void schedule_last_chain(const Schedule *schedule, Chain chain);
