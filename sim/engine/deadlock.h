// Explains a run in which no event is left and some tasks are still blocked.
#pragma once

#include "sim/engine/task.h"

// One of the parties to a deadlock: a task, or a thread of one. The strings are interned.
typedef struct {
    const char *name, *place;
    Cycle since;         // or -1
    const char *counter; // that its wait would have gone to: "receive", "barrier"
    const char *obstacle;
    const char *blocker; // that would have to act, or NULL
} Waiter;

// The chain of waiters that explains it: a cycle, or a line that ends at a task which has finished.
GPtrArray *deadlock_waiters(const Engine *engine);

// Adds one to engine->waiters. It interns the strings.
void deadlock_add_waiter(Engine *engine, Waiter waiter);
// Sets engine->error, and lists every blocked task as a waiter, with that chain first.
void deadlock_report(Engine *engine);
