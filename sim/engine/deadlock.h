// Explains a run in which no event is left and some tasks are still blocked.
#pragma once

#include "sim/engine/task.h"

// The chain of waiters that explains it: a cycle, or a line that ends at a task which has finished.
GPtrArray *deadlock_waiters(const Engine *engine);

// Sets engine->error.
void deadlock_report(Engine *engine);
