// Wasteful uses of memory and of PEs, read from a finished run's counters.
#pragma once

#include "study/experiment/run.h"

// A list, each with its `kind`, its `stage` (or null) and its `text`.
json_t *findings_of(const Run *run);
