// One run of a placed plan on a chip: room for its buffers, routes for its channels, and its tasks
// from their first cycle to their last.
#pragma once

#include "models/plan/plan.h"

typedef struct Launch {
    ts_plan *plan;
    Chip *chip;
    const char *label; // the client's, for traces and the view
    Cycle start, end;
    bool has_ended;
    GError *fault; // that ended it, in a runtime that serves a host
    guint unfinished;
    void (*on_end)(void *context); // in the last task's last turn
    void *context;
} Launch;

// Once it has ended and its results have been read: frees all of the plan but its tasks, which the
// engine still knows, and gives its DDR back.
void launch_release(Launch *launch);

// The rest is for the runtime.
Launch *launch_new(ts_plan *plan, Chip *chip, void (*on_end)(void *context), void *context);
void launch_free(Launch *launch);
// When the last task ends, the launch gives its scratchpad back.
bool launch_start(Launch *launch, Cycle start, GError **error);
// Ends it now, and takes the error. What its tasks have under way goes on, but changes no value.
void launch_abandon(Launch *launch, GError *fault);
// Whether it has ended, and nothing on the chip points to its tasks.
bool launch_is_quiet(const Launch *launch);
// Room in DDR or, on a machine that has none, in the memory tiles.
bool launch_allocate_global(Chip *chip, ts_buffer *buffer, GError **error);
