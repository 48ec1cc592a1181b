// A barrier among some of a plan's tasks.
#pragma once

#include "models/pe/pe.h"

ts_barrier *barrier_new(const char *name);
void barrier_free(ts_barrier *barrier);
