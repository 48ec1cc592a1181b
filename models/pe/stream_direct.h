// A shortcut: a stream on direct routes, resumed from the scheduler without a change of stack.
#pragma once

#include "models/pe/loop.h"

// Runs the task's loop, for which is_direct holds, to its end.
void stream_run_direct(ts_task *task);
