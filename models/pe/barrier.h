// A barrier among some of a plan's tasks.
#pragma once

#include "models/pe/pe.h"

ts_barrier *barrier_new(const char *name);
void barrier_free(ts_barrier *barrier);
// The wait of a member, which need not be in its turn: only the arrivals' clocks count.
void barrier_arrive(ts_barrier *barrier, ts_task *task);
