// Launches each frame of each group when its inputs are ready, its clusters are free, and its last
// outputs have been read. The oldest frame goes first.
#pragma once

#include "study/experiment/pipeline/pacer.h"
#include "study/experiment/pipeline/shares.h"

typedef struct Schedule Schedule;

// Launches the groups that can start at cycle 0, and has the runtime call it for the rest. Each
// frame of a stage is checked when it ends, but for the last, which is left to the caller.
Schedule *schedule_new(Pipeline *pipeline, Runtime *runtime, GError **error);
// Writes the inputs of those first groups. Call it before the runtime runs.
bool schedule_write_inputs(const Schedule *schedule, GError **error);
void schedule_free(Schedule *schedule);
// Names the stages that are running in a task's fault.
void schedule_blame(const Schedule *schedule, GError **error);

const Pacer *schedule_pacer(const Schedule *schedule);
// For a run that has finished. Its cycles add up to the run's.
void schedule_critical_path(const Schedule *schedule, CriticalPath path);
