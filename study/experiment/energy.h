// An estimate of a run's energy: its counters times the costs in the machine's `energy` table.
#pragma once

#include "study/experiment/run.h"

// The report's `energy`. The run must have finished.
json_t *energy_report(const Run *run);
