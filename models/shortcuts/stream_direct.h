// A shortcut: a stream on direct routes, resumed from the scheduler without a change of stack.
#pragma once

#include "models/pe/loop.h"

// For a loop of which is_direct holds. The second returns when the loop has ended. Until only
// cursor->stop elements are left, the task keeps near global time; then it runs ahead freely.
void stream_begin_direct(ts_task *task);
void stream_end_direct(ts_task *task);

// Between the two, from anywhere: goes on until only cursor->stop elements are left (true), or
// cursor->next has to wait for another task (false).
bool stream_advance(ts_task *task);
