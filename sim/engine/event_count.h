// A count that only rises, such as of the bytes that have landed, and those who wait for it to
// reach some value.
#pragma once

#include "sim/engine/engine.h"

typedef struct CountWaiter {
    Event event;
    void (*reached)(Event *event);
    int64_t threshold;
    struct CountWaiter *next;
} CountWaiter;

typedef struct {
    Engine *engine;
    Cycle latency_cycles; // until a waiter learns of it
    int64_t value;
    CountWaiter *waiters; // the lowest threshold first
} EventCount;

// Both are called from an event, or in a task's turn.
void event_count_advance(EventCount *count, int64_t amount);
// For a threshold that has not been reached. The caller keeps the waiter until its event fires.
void event_count_await(EventCount *count, CountWaiter *waiter);
