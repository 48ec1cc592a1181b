// Launches each frame of each stage when its inputs are ready, its clusters are free, and its last
// outputs have been read. The oldest frame goes first.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

typedef struct {
    Cycle start, end;
} Interval;

// The cycles of the tasks that each waited for the one before, by stage and cause.
typedef Cycle CriticalPath[MAX_STAGES][CAUSE_COUNT];

typedef struct Schedule Schedule;

// Launches the stages that can start at cycle 0, and has the runtime call it for the rest. Each
// frame of a stage is checked when it ends, but for the last, which is left to the caller.
Schedule *schedule_new(Pipeline *pipeline, Runtime *runtime, GError **error);
// Writes the inputs of those first stages. Call it before the runtime runs.
bool schedule_write_inputs(const Schedule *schedule, GError **error);
void schedule_free(Schedule *schedule);
// Names the stages that are running in a task's fault.
void schedule_blame(const Schedule *schedule, GError **error);

// These two are for a run that has finished.
Interval schedule_frame(const Schedule *schedule, int64_t frame);
// Its cycles add up to the run's.
void schedule_critical_path(const Schedule *schedule, CriticalPath path);
