// A run's state at one moment, in a form that can be compared with another moment's.
//
// Each part adds its state, which is all that its future depends on, with times counted from now;
// and its counters, which only add up. If two snapshots have the same state, then what happened
// between them will happen again and again, and each time add as much to every counter.
#pragma once

#include "sim/engine/resource.h"

typedef struct {
    Cycle now;
    GArray *state, *counters;
} Snapshot;

// It starts with the engine's events and resources. Take it from an event.
Snapshot *snapshot_new(Engine *engine);
void snapshot_free(Snapshot *snapshot);
size_t snapshot_bytes(const Snapshot *snapshot);

void snapshot_add_bytes(Snapshot *snapshot, const void *data, size_t bytes);
// SNAPSHOT_ADD(snapshot, link->port, link->is_engaged)
#define SNAPSHOT_ADD(snapshot, ...)                                                                \
    snapshot_add_bytes(snapshot, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}))

// For a time that only holds things back, so that all which have passed are alike.
static inline Cycle snapshot_wait_for(const Snapshot *snapshot, Cycle cycle) {
    return MAX(cycle - snapshot->now, 0);
}

// `unsettled` is what has been counted elsewhere, and will be added to it.
void snapshot_add_counter(Snapshot *snapshot, int64_t *counter, int64_t unsettled);
void snapshot_add_counters(Snapshot *snapshot, int64_t *counters, int count);
// SNAPSHOT_COUNT(snapshot, &ddr->read_bytes, &ddr->written_bytes)
#define SNAPSHOT_COUNT(snapshot, ...)                                                              \
    snapshot_add_listed_counters(snapshot, (int64_t *[]){__VA_ARGS__, NULL})
void snapshot_add_listed_counters(Snapshot *snapshot, int64_t *const *counters);

bool snapshot_repeats(const Snapshot *snapshot, const Snapshot *earlier);
// For three that repeat: whether each counter gained the same in both intervals.
bool snapshots_gain_evenly(const Snapshot *last, const Snapshot *middle, const Snapshot *first);
// Adds to each counter what it has gained since the earlier one, that many times over. Nothing may
// have run since the snapshot was taken.
void snapshot_repeat_gains(const Snapshot *snapshot, const Snapshot *earlier, int64_t times);
