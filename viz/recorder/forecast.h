// Finds out how long a run will be, by letting a copy of it go ahead, unwatched, in a process of
// its own.
#pragma once

#include "study/experiment/run.h"

typedef struct Forecast Forecast;

// NULL if the host cannot start a process.
Forecast *forecast_start(Run *run);
void forecast_free(Forecast *forecast);

// The cycle at which the run will end or fail, or 0 while that is not known. It does not wait.
Cycle forecast_end(Forecast *forecast);
