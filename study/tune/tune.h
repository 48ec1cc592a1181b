// Searches for the fastest variant of an experiment. The result does not depend on the workers.
#pragma once

#include "study/tune/tuning.h"

// Fails if no variant runs to the right result.
Tuning *tune(const Node *experiment, TuneOptions options, GError **error);
