// Gives each task a PE of its own.
#pragma once

#include "models/plan/plan.h"

// The user's `placement` comes first. A machine of no fixed size gets its size here.
bool plan_place(ts_plan *plan, GError **error);
