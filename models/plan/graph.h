// The tasks, channels, barriers and buffers that a kernel asks for while it plans.
#pragma once

#include "models/plan/plan.h"

void graph_clear_task(ts_task *task);

// "compute", "memory" or "io"
const char *graph_role_name(ts_role role);

// Refuses the plan if a kernel has given the buffer of that name a type that does not exist.
NumberType graph_number_type(ts_plan *plan, const char *name, ts_number_type type);
// Has the task compute as those do that the plan makes now.
void graph_set_arithmetic(ts_task *task, const ts_plan *plan);
