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

typedef enum { TRACEPOINT_INSTANT, TRACEPOINT_ENTER, TRACEPOINT_EXIT } TracepointKind;

// A point that a kernel marks in its own code. An exit closes the task's latest open entry.
typedef struct {
    TracepointKind kind;
    const char *name;
    const char *values; // a JSON object to show beside it, or NULL
} Tracepoint;

// Hears of spans of cycles [start, end). Those of one task or resource come in order; those of
// different ones do not, because tasks run ahead. A wait is reported when it ends.
typedef struct Watcher {
    void (*task_span)(struct Watcher *watcher, const Task *task, Cause cause, Cycle start,
                      Cycle end);
    // A resource may be busy for fractions of a cycle.
    void (*resource_span)(struct Watcher *watcher, const Resource *resource, double start,
                          double end, int64_t bytes);
    // These two may be NULL. They happen at the clock of the first task.
    void (*token)(struct Watcher *watcher, const Task *sender, const Task *receiver, int64_t bytes);
    void (*tracepoint)(struct Watcher *watcher, const Task *task, const Tracepoint *point);
} Watcher;
