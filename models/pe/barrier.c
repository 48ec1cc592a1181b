#include "models/pe/barrier.h"

#include "models/pe/cached_scratchpad.h"
#include "sim/arithmetic.h"

struct ts_barrier {
    Obstacle obstacle;
    GPtrArray *members, *arrived;
    GHashTable *membership;
};

static const Task *first_absent(const Obstacle *obstacle, const Task *waiter) {
    (void)waiter;
    const ts_barrier *barrier = CONTAINER_OF(obstacle, ts_barrier, obstacle);
    for (guint i = 0; i < barrier->members->len; i++) {
        const Task *member = &((ts_task *)barrier->members->pdata[i])->core;
        if (member->finished || member->obstacle != obstacle)
            return member;
    }
    return NULL;
}

ts_barrier *barrier_new(const char *name) {
    ts_barrier *barrier = g_new(ts_barrier, 1);
    *barrier = (ts_barrier){{g_intern_string(name), first_absent},
                            g_ptr_array_new(),
                            g_ptr_array_new(),
                            g_hash_table_new(NULL, NULL)};
    return barrier;
}

void barrier_free(ts_barrier *barrier) {
    g_ptr_array_unref(barrier->members);
    g_ptr_array_unref(barrier->arrived);
    g_hash_table_unref(barrier->membership);
    g_free(barrier);
}

void ts_barrier_join(ts_barrier *barrier, ts_task *task) {
    if (g_hash_table_add(barrier->membership, task))
        g_ptr_array_add(barrier->members, task);
}

static void inherit(ts_task *waiter, const ts_task *last) {
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        waiter->inherited[cause] =
            last->core.spent[cause] + last->inherited[cause] - waiter->core.spent[cause];
    // Its wait is counted only when it wakes.
    waiter->inherited[CAUSE_BARRIER] -= last->core.now - waiter->core.now;
}

static void release(ts_barrier *barrier) {
    const ts_task *last = barrier->arrived->pdata[0];
    const Machine *machine = last->machine;
    bool spans_clusters = false;
    for (guint i = 1; i < barrier->arrived->len; i++) {
        const ts_task *task = barrier->arrived->pdata[i];
        spans_clusters |= task->cluster != last->cluster;
        if (task->core.now > last->core.now ||
            (task->core.now == last->core.now && task->core.id > last->core.id))
            last = task;
    }
    Cycle cycles = MAX(machine->barrier_cycles +
                           (spans_clusters ? machine->scratchpad.remote_latency_cycles - 1 : 0),
                       1);
    for (guint i = 0; i < barrier->arrived->len; i++) {
        ts_task *waiter = barrier->arrived->pdata[i];
        inherit(waiter, last);
        task_wake(&waiter->core, last->core.now + cycles);
    }
    g_ptr_array_set_size(barrier->arrived, 0);
}

void barrier_arrive(ts_barrier *barrier, ts_task *task) {
    cached_scratchpad_forget(task);
    g_ptr_array_add(barrier->arrived, task);
    if (barrier->arrived->len == barrier->members->len)
        release(barrier);
    task_sleep(&task->core, CAUSE_BARRIER, &barrier->obstacle);
}

void ts_barrier_wait(ts_task *task, ts_barrier *barrier) {
    if (!barrier || !g_hash_table_contains(barrier->membership, task))
        task_fault(&task->core, "it waits at a barrier that it has not joined");
    task_take_turn(&task->core);
    barrier_arrive(barrier, task);
}

Cycle barrier_signal_arrival(const ts_task *sender) {
    return sender->core.now + MAX(sender->machine->barrier_cycles, 1);
}

void barrier_sleep(ts_task *task) {
    static const Obstacle obstacle = {"signal", NULL};
    task_sleep(&task->core, CAUSE_BARRIER, &obstacle);
}

void barrier_signal(const ts_task *sender, ts_task *sleeper) {
    inherit(sleeper, sender);
    task_wake(&sleeper->core, barrier_signal_arrival(sender));
}
