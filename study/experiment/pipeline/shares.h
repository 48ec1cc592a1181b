// Adds a launch to the tallies of its stages. Each stage of a fused group gets a share of the
// group's time, by the cycles that the PEs spent on it.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// The cycles of the tasks that each waited for the one before, by stage and cause.
typedef Cycle CriticalPath[MAX_STAGES][CAUSE_COUNT];

// A launch that has ended, and for how long DDR waited for rows meanwhile.
typedef struct {
    const Launch *launch;
    DramTick row_wait_ticks; // of the DDR channels, while it ran
} EndedLaunch;

// Both extend the path through the launch.
void shares_add_own(Stage *stage, EndedLaunch ended, CriticalPath path);
// It fails if a conversion within the group has met a number that does not fit.
bool shares_add_fused(const Pipeline *pipeline, const StripTable *table, EndedLaunch ended,
                      CriticalPath path, GError **error);
