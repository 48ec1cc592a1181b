// What tasks and resources spend their cycles on, and how a trace or a view hears of it.
#pragma once

#include "sim/engine/queue.h"

// Every cycle of a PE has exactly one cause.
typedef enum {
    CAUSE_COMPUTE,
    CAUSE_OVERHEAD,
    CAUSE_MEMORY,
    CAUSE_BANK_CONFLICT,
    CAUSE_DDR,
    CAUSE_DMA,
    CAUSE_RECEIVE,
    CAUSE_SEND,
    CAUSE_BARRIER,
    CAUSE_IDLE,
    CAUSE_COUNT,
} Cause;

// The counter's key in a report.
const char *cause_name(Cause cause);

typedef struct Task Task;
typedef struct Resource Resource;

// Hears of spans of cycles [start, end). Those of one task or resource come in order; those of
// different ones do not, because tasks run ahead. A wait is reported when it ends.
typedef struct Watcher {
    void (*task_span)(struct Watcher *watcher, const Task *task, Cause cause, Cycle start,
                      Cycle end);
    void (*resource_span)(struct Watcher *watcher, const Resource *resource, Cycle start, Cycle end,
                          int64_t bytes);
} Watcher;
