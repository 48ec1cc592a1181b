// Where a run's time went, what limits it, and what would make it faster. Its keys are in
// docs/deadline.md.
#pragma once

#include "study/tune/tune.h"

// For a run that has finished, and its report. Of the options, it takes the workers and the
// progress. Every remedy has been simulated.
json_t *explain(const Run *run, json_t *report, TuneOptions options, GError **error);
