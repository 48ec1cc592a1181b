// A flow: what a stream or a long operation reads or writes, in order, of a memory that is outside
// its cluster and that no cache holds. Its addresses are known beforehand, so its loads are
// requested ahead of their use, and the latency is paid once. The flows of one operation share the
// `pe.loads_in_flight` requests that a PE can have under way.
#pragma once

#include "models/parts/region.h"
#include "models/pe/pe.h"

typedef struct Flow Flow;

bool flow_applies(const ts_task *task, const Region *region);
// Adds one to the task's operation, for `times` passes over the region.
Flow *flow_open(ts_task *task, const Region *region, int64_t times, bool writes);
// Stalls until its next bytes have come, or posts them.
void flow_take(ts_task *task, Flow *flow, int64_t bytes);

// Once all are open: sends the first requests. Returns how many the longest flow fills.
int64_t flows_start(ts_task *task);
// Takes the next of so many even pieces of what is left of each.
void flows_take_piece(ts_task *task, int64_t pieces_left);
// Once all has been taken.
void flows_close(ts_task *task);
