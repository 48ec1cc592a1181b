// How busy the parts of the chip were, over a whole run.
#pragma once

#include "models/runtime/results.h"

// A smaller share of the cycles would be written as 0.0%.
#define LEAST_SHOWN_SHARE 0.0005

// Of the cycles of the PEs in use.
double loads_share_of_cause(const RuntimeResults *chip, Cause cause);
// The busiest resource of each kind, as ResourceResults that belong to the chip.
GPtrArray *loads_busiest_resources(const RuntimeResults *chip);
