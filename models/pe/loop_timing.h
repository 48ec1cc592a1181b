// What a stream's steps ask of the PE.
#pragma once

#include "models/pe/long_operation.h"
#include "models/pe/loop.h"

// Adds the arithmetic and the spills of all the elements of the task's loop. They are independent
// if none touches memory that another writes.
void loop_add_demand(ts_task *task, bool is_independent, LongOperation *operation);
