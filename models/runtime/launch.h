// Puts a placed plan on a chip, and starts its tasks.
#pragma once

#include "models/plan/plan.h"

// Refuses buffers that do not fit. When the last task ends, the plan gives its scratchpad back.
bool plan_launch(ts_plan *plan, Chip *chip, Cycle start, GError **error);
