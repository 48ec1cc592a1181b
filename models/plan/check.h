// Compares a plan's outputs with a reference.
#pragma once

#include "models/plan/plan.h"

// Calls the kernel's check, which adds to plan->verdict.
bool plan_check(ts_plan *plan, GError **error);
