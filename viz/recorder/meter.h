// Adds up a run's activity, so that the totals can be read at a cycle which all tasks have reached,
// however far some have run ahead.
#pragma once

#include "viz/recorder/labels.h"

typedef struct Meter Meter;

// Watches the run, which has not started, and passes on what it hears to the watcher that the run
// had before. It adds the parts and stages that it meets to the history.
Meter *meter_new(Run *run, TaskLabels *labels, History *history);
void meter_free(Meter *meter);

// Call this before the run goes on to `cycle`,
void meter_aim(Meter *meter, Cycle cycle);
// and this when it has paused there, or has ended before.
Record *meter_read(Meter *meter, Cycle cycle);
