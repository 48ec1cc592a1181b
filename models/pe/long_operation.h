// The time of an operation that computes while it streams through memory.
//
// The accesses that each bank gets follow from the real addresses. They are spread evenly over
// pieces, and each piece queues at the banks in its turn, so that contenders interleave.
#pragma once

#include "models/parts/region.h"
#include "models/pe/arithmetic.h"

typedef struct {
    ts_task *task;
    Demand demand;           // the caller adds its arithmetic
    int64_t issued_bytes[2]; // loaded and stored
    int64_t bank_accesses;
    Cycle latency;
} LongOperation;

LongOperation long_operation_begin(ts_task *task);
// Adds `times` passes over the region's bytes. One in a cache stalls for its misses here and now.
void long_operation_add(LongOperation *operation, const Region *region, int64_t times, bool writes);
// The same for numbers that go through registers, with any conversion that they need.
void long_operation_add_numbers(LongOperation *operation, Arithmetic arithmetic,
                                const Region *region, int64_t times, bool writes);
void long_operation_run(LongOperation *operation);

// One that has been added up, and that keeps to the banks of the task's own cluster.
typedef struct SavedOperation SavedOperation;
SavedOperation *long_operation_save(const LongOperation *operation, Arena *arena);
// The same for any task, in its turn.
LongOperation long_operation_restore(ts_task *task, const SavedOperation *saved);
