// The tasks, channels, barriers and buffers that a kernel asks for while it plans.
#pragma once

#include "models/plan/plan.h"

void graph_clear_task(ts_task *task);

// "compute", "memory" or "io"
const char *graph_role_name(ts_role role);
