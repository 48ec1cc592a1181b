// The runtime's state. A team runs one work-group at a time: it has a PE for each item in spmd
// mode, one PE in linearized mode, and a whole cluster in native mode.
#pragma once

#include "kernels/opencl/launch.h"

enum { MOST_PRINTED_VALUES = 256 };

typedef struct Team Team;
typedef struct Transfer Transfer;

typedef struct {
    Core core;
    Launch *launch;
    Team *team;
    int rank; // in its team
    ts_task *task;
    Device *device;
    int64_t deadline;      // of the present group
    int64_t copies_passed; // those of the group, by the present item
    uint64_t *last_access; // for each site
    uint64_t *values;      // that printf has handed over
    int value_count;
} Worker;

typedef struct {
    int64_t count, step;
    uint64_t context;
    int64_t site;
} Fork;

typedef struct {
    ts_plan *plan;
    Team *teams;
    int64_t team_count, started, unfinished;
    ts_barrier *between_launches;
} Crew;

struct Team {
    Crew *crew;
    int64_t index;
    Worker *workers;
    int size;
    ts_barrier *barrier;
    ts_buffer *memory; // the local objects, then the private ones
    SharedCache *cache;
    bool owns_cache;
    char *frames;
    uint64_t *last_miss; // for each site

    int64_t meeting;  // the site that the first item has reached,
    int64_t first;    // which item that was,
    int64_t arrivals; // and how many have come
    Transfer *transfers, *spare_transfers;
    int64_t transfer_count, events;
    Fork fork; // step 0 sends the helpers home
};

static inline Worker *worker_of(Core *core) {
    return (Worker *)core;
}

static inline DeviceStalls *stalls_at(const Worker *worker, int64_t site) {
    return &worker->launch->sites[site].stalls;
}

// groups.c
void worker_run(ts_task *task, const void *worker);

// forks.c
// Does a share of each parallel_for, until the team's first PE dismisses it.
void forks_help(Worker *worker);
void forks_dismiss(Worker *worker);

// worker.c
_Noreturn void worker_fault(const Worker *worker, int64_t site, const char *format, ...)
    TS_PRINTF(3, 4);

// memory.c
// Lets the worker reach a local or private object without the runtime, or stops that.
void memory_set_window(Worker *worker, int object, bool is_direct);
// Faults unless `bytes` from the pointer on are within its object, and the item may use them so.
Object *memory_locate(Worker *worker, int64_t site, uint64_t pointer, uint64_t bytes, bool writes,
                      DeviceExtent *extent);
const char *memory_string(Worker *worker, int64_t site, uint64_t pointer);

// copies.c
// Faults if a copy that has not been waited for owns any of the extent.
void copies_guard(const Worker *worker, int64_t site, const Object *object,
                  const DeviceExtent *extent, bool writes);
// Waits for those of the group's copies that this worker issued, and that the items wait for.
void copies_await_issued(Worker *worker, int64_t site);
// Once all items are at a meeting: gives the memory of those copies back to them.
void copies_release(Worker *worker);
