// A shortcut: jumps a group of streaming tasks over their steady state.
//
// The group is run in rounds. Its timing is made of sums and maxima of timestamps, so once every
// timestamp has moved on by the same number of cycles, all later rounds repeat those. The jump adds
// that shift many times over, and computes the values of the skipped elements in bulk.
#pragma once

#include "models/pe/loop.h"

// Runs a direct stream. It joins a jump if its peers are, or soon will be, in long streams too.
void stream_run_jumping(ts_task *task);
