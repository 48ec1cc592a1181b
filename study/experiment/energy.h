// An estimate of a run's energy: its counters times the costs in the machine's `energy` table.
#pragma once

#include "study/experiment/figures.h"
#include "study/experiment/run.h"

// For a run that has finished.
Energy energy_of(const Run *run, const RuntimeResults *chip);
