// Settles a problem's keys: from the shapes of its input files, then from the keys that they
// follow.
#pragma once

#include "models/plan/plan.h"

// Refuses the plan if a file has the wrong shape, or the files disagree.
void sizes_settle(ts_plan *plan);
