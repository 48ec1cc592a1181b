#include "sim/engine/snapshot.h"

#include "sim/arithmetic.h"
#include "sim/engine/task.h"

#include <string.h>

typedef struct {
    int64_t *place;
    int64_t value;
} Counter;

// An event's owner adds the rest.
static void add_event(const Event *event, Cycle cycle, Phase phase, void *context) {
    Snapshot *snapshot = context;
    SNAPSHOT_ADD(snapshot, cycle - snapshot->now, phase, (intptr_t)event->fire);
}

static void add_resource(Snapshot *snapshot, Resource *resource) {
    bool is_free = resource_idle_from(resource) <= snapshot->now;
    SNAPSHOT_ADD(snapshot, snapshot_wait_for(snapshot, resource->free_at),
                 is_free ? 0 : resource->free_at_ticks, resource->routes);
    SNAPSHOT_COUNT(snapshot, &resource->busy_cycles, &resource->busy_ticks, &resource->bytes);
}

Snapshot *snapshot_new(Engine *engine) {
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){engine_now(engine), g_array_new(false, false, 1),
                           g_array_new(false, false, sizeof(Counter))};
    queue_for_each(&engine->queue, add_event, snapshot);
    for (const Event *ready = engine->ready; ready; ready = ready->next)
        SNAPSHOT_ADD(snapshot, CONTAINER_OF(ready, Task, link)->now - snapshot->now);
    SNAPSHOT_ADD(snapshot, engine->resources->len, engine->unfinished);
    for (guint i = 0; i < engine->resources->len; i++)
        add_resource(snapshot, engine->resources->pdata[i]);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot) {
    g_array_unref(snapshot->state);
    g_array_unref(snapshot->counters);
    g_free(snapshot);
}

size_t snapshot_bytes(const Snapshot *snapshot) {
    return snapshot->state->len + snapshot->counters->len * sizeof(Counter);
}

void snapshot_add_bytes(Snapshot *snapshot, const void *data, size_t bytes) {
    g_array_append_vals(snapshot->state, data, (guint)bytes);
}

void snapshot_add_counter(Snapshot *snapshot, int64_t *counter, int64_t unsettled) {
    Counter entry = {.value = *counter + unsettled};
    entry.place = counter;
    g_array_append_val(snapshot->counters, entry);
}

void snapshot_add_counters(Snapshot *snapshot, int64_t *counters, int count) {
    for (int i = 0; i < count; i++)
        snapshot_add_counter(snapshot, &counters[i], 0);
}

void snapshot_add_listed_counters(Snapshot *snapshot, int64_t *const *counters) {
    for (; *counters; counters++)
        snapshot_add_counter(snapshot, *counters, 0);
}

bool snapshot_repeats(const Snapshot *snapshot, const Snapshot *earlier) {
    const GArray *state = snapshot->state;
    return snapshot->counters->len == earlier->counters->len && state->len == earlier->state->len &&
           memcmp(state->data, earlier->state->data, state->len) == 0;
}

static int64_t gain_of(const Snapshot *snapshot, const Snapshot *earlier, guint counter) {
    return g_array_index(snapshot->counters, Counter, counter).value -
           g_array_index(earlier->counters, Counter, counter).value;
}

bool snapshots_gain_evenly(const Snapshot *last, const Snapshot *middle, const Snapshot *first) {
    for (guint i = 0; i < last->counters->len; i++)
        if (gain_of(last, middle, i) != gain_of(middle, first, i))
            return false;
    return true;
}

void snapshot_repeat_gains(const Snapshot *snapshot, const Snapshot *earlier, int64_t times) {
    for (guint i = 0; i < snapshot->counters->len; i++)
        *g_array_index(snapshot->counters, Counter, i).place +=
            times * gain_of(snapshot, earlier, i);
}
