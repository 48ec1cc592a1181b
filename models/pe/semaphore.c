#include "models/pe/semaphore.h"

#include "models/parts/topology.h"
#include "models/pe/cached_scratchpad.h"

struct ts_semaphore {
    Obstacle obstacle;
    ts_task *owner;
    GArray *arrivals; // of Cycle: the raises that the owner has not taken, as they were sent
    guint awaited;    // while the owner sleeps, how many it needs
};

ts_semaphore *semaphore_new(const char *name, ts_task *owner) {
    ts_semaphore *semaphore = g_new(ts_semaphore, 1);
    *semaphore = (ts_semaphore){
        {g_intern_string(name), NULL}, owner, .arrivals = g_array_new(false, false, sizeof(Cycle))};
    return semaphore;
}

void semaphore_free(ts_semaphore *semaphore) {
    g_array_unref(semaphore->arrivals);
    g_free(semaphore);
}

// A raise is a store that goes one way: half of a load's round trip, and then any further hops. As
// a barrier's signals do, it meets no other traffic.
static Cycle latency_of(const ts_task *from, const ts_task *to) {
    const Machine *machine = from->machine;
    if (from->cluster == to->cluster)
        return machine->scratchpad.latency_cycles;
    int hops = topology_distance(&machine->noc, from->cluster, to->cluster);
    return machine->scratchpad.remote_latency_cycles / 2 + (hops - 1) * machine->noc.hop_cycles;
}

void semaphore_deliver(ts_semaphore *semaphore, Cycle arrival) {
    g_array_append_val(semaphore->arrivals, arrival);
    if (semaphore->arrivals->len == semaphore->awaited) {
        semaphore->awaited = 0;
        task_wake(&semaphore->owner->core, 0);
    }
}

void ts_semaphore_raise(ts_task *task, ts_semaphore *semaphore) {
    if (!semaphore)
        task_fault(&task->core, "it raises a semaphore that is NULL");
    task_spend(&task->core, CAUSE_OVERHEAD, 1);
    task_take_turn(&task->core);
    semaphore_deliver(semaphore, task->core.now + latency_of(task, semaphore->owner));
}

void ts_semaphore_wait(ts_task *task, ts_semaphore *semaphore, int count) {
    if (!semaphore || semaphore->owner != task || count < 0)
        task_fault(&task->core, "it waits at a semaphore that is not its own, or for less than 0");
    task_take_turn(&task->core);
    if (semaphore->arrivals->len < (guint)count) {
        semaphore->awaited = (guint)count;
        task_sleep(&task->core, CAUSE_RECEIVE, &semaphore->obstacle);
    }
    for (int i = 0; i < count; i++)
        task_wait_until(&task->core, CAUSE_RECEIVE, g_array_index(semaphore->arrivals, Cycle, i));
    g_array_remove_range(semaphore->arrivals, 0, (guint)count);
    cached_scratchpad_forget(task);
}
