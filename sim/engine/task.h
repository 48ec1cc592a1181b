// A task: straight-line C with a clock of its own, and a counter for each way to spend a cycle.
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/fiber.h"

// Something that a task can block on. It explains itself when there is a deadlock.
typedef struct Obstacle {
    const char *name;
    // The task that would have to act for `waiter` to go on, or NULL.
    const Task *(*blocker)(const struct Obstacle *obstacle, const Task *waiter);
} Obstacle;

struct Task {
    Event link; // in the ready list or in the event queue
    Cycle now;
    // While set, resuming calls this instead of switching stacks, until it returns true.
    bool (*continuation)(Task *task);
    Engine *engine;
    const Obstacle *obstacle; // what it last blocked on, and
    Cause waiting_for;        // the counter that the wait goes to
    int id;
    Cycle spent[CAUSE_COUNT];
    bool finished;
    Fiber *fiber;
    void (*body)(Task *task);
    const char *name, *place; // for messages
};

// The body starts at `start`: before the run, or a cycle after the present one. The task must
// outlive the engine, or be forgotten.
void task_start(Task *task, Engine *engine, void (*body)(Task *task), Cycle start);

// It counts as finished, and never runs again, whatever wakes it.
void task_abandon(Task *task);
// Takes a finished task, of which no event knows, out of the engine. Later tasks move up an id.
void task_forget(Task *task);

// For the engine.
bool task_open(Task *task); // gives it a stack
void task_release(Task *task);
void task_attend(Task *task, Cause cause, Cycle cycles);

// The rest is called by the task itself, but for the two ways to wake one.

static inline void task_spend(Task *task, Cause cause, Cycle cycles) {
    task->spent[cause] += cycles;
    task->now += cycles;
    if (G_UNLIKELY(task->now >= task->engine->attention))
        task_attend(task, cause, cycles);
}

static inline void task_wait_until(Task *task, Cause cause, Cycle cycle) {
    if (cycle > task->now)
        task_spend(task, cause, cycle - task->now);
}

// Waits for global time to reach the task's clock. Call it before touching anything shared.
static inline void task_take_turn(Task *task) {
    if (task->now > engine_now(task->engine)) {
        queue_push(&task->engine->queue, &task->link, task->now, PHASE_TASK);
        fiber_suspend(task->fiber);
    }
}

// Suspends the task until it is woken. Its clock has not moved then.
static inline void task_block(Task *task, Cause cause, const Obstacle *obstacle) {
    task->waiting_for = cause;
    task->obstacle = obstacle;
    fiber_suspend(task->fiber);
}

// Lets a blocked task run ahead. It must move its clock past global time before its next turn.
static inline void task_make_ready(Task *task) {
    task->link.next = task->engine->ready;
    task->engine->ready = &task->link;
}

// Blocks, in the task's turn, until task_wake. It goes on in a turn again, the wait counted.
void task_sleep(Task *task, Cause cause, const Obstacle *obstacle);
// Wakes a sleeper at `cycle`, and not before the next one.
void task_wake(Task *task, Cycle cycle);

// Ends the run, naming the task, its place and the cycle. Of several faults, the earliest wins.
_Noreturn void task_fault(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, but tasks that are behind it do not catch up first.
_Noreturn void task_fault_at_once(Task *task, const char *cause);

// Tells the watcher, if there is one, of a token on a channel that has no links of its own.
void task_show_token(const Task *sender, const Task *receiver, int64_t bytes);
// The same for a tracepoint, which takes no time. Its strings are not kept.
void task_show_tracepoint(const Task *task, Tracepoint point);
