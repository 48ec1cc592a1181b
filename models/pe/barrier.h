// A barrier among some of a plan's tasks.
#pragma once

#include "models/pe/pe.h"

ts_barrier *barrier_new(const char *name);
void barrier_free(ts_barrier *barrier);
// The wait of a member, which need not be in its turn: only the arrivals' clocks count.
void barrier_arrive(ts_barrier *barrier, ts_task *task);

// A signal from one task to another of its cluster, which takes as long as their barrier would.
Cycle barrier_signal_arrival(const ts_task *sender);
void barrier_sleep(ts_task *task);
void barrier_signal(const ts_task *sender, ts_task *sleeper);
