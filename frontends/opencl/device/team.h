// The device's state. A team runs one work-group at a time: it has a PE for each item in spmd
// mode, one PE in linearized mode, and a whole cluster in native mode.
#pragma once

#include "frontends/opencl/device/dispatch.h"

enum { WORD = 4 }; // bytes
enum { MOST_PRINTED_VALUES = 256 };

typedef struct Team Team;
typedef struct AsyncCopy AsyncCopy;
typedef struct Monitors Monitors;
typedef struct Thread Thread;
typedef struct Threads Threads;

typedef struct {
    int64_t start, top, end; // places, as native.h describes
    int depth;
    int64_t caller_site;  // of the innermost call that the user wrote
    uintptr_t host_start; // where the outermost call is on the host's stack
} Stack;

typedef struct {
    Core core;
    Dispatch *dispatch;
    Team *team;
    int rank; // in its team
    ts_task *task;
    Device *device;
    int64_t deadline;      // of the present group
    int64_t copies_passed; // those of the group, by the present item
    uint64_t *last_access; // for each site
    uint64_t *values;      // that printf has handed over
    int value_count;
    Monitors *monitors; // PAPI's, once it has made an event set
    Stack stack;

    Thread *thread;      // whose registers it holds, or NULL
    Thread *first_ready; // of the others that are its own
    int thread_number, thread_count;
    int64_t slice_start;
    bool is_asleep;
} Member;

enum {
    HEAP_BYTES = 64 << 20,
    MOST_BLOCK_BYTES = (1 << BLOCK_BITS) - GRANULE_BYTES,
    MOST_PLACES = GRANULE_BYTES << (OFFSET_BITS - BLOCK_BITS),
    SMALL_LENGTHS = 16,
};

// What starts at a granule.
typedef struct {
    uint32_t bytes;        // of a block that is in use; otherwise 0
    uint32_t length, next; // in granules, and in its list if it is free
} Granule;

typedef struct {
    int64_t heap, unused, end; // the heap's start, and that of its untouched part
    int64_t stacks_offset;     // in the team's memory
    ts_buffer *ddr;            // the large variables, then the heap
    Granule *granules;
    uint32_t small_free[SMALL_LENGTHS], large_free;
} Places;

typedef struct {
    ts_plan *plan;
    Team *teams;
    int64_t team_count, started, unfinished;
    ts_barrier *between_launches;
} TeamSet;

struct Team {
    TeamSet *set;
    int64_t index;
    Member *members;
    int size;
    ts_barrier *barrier;
    ts_buffer *memory; // the local objects, then the private ones, then the stacks
    SharedCache *cache;
    bool owns_cache;
    char *frames;
    uint64_t *last_miss; // for each site

    int64_t sync_point; // the site that the first item has reached,
    int64_t first;      // which item that was,
    int64_t arrivals;   // and how many have come
    AsyncCopy *copies_under_way, *spare_copies;
    int64_t copy_count, events;

    Places places;
    Threads *threads;
    void (*job)(Member *member); // of the kernel's own thread
};

static inline Member *member_of(Core *core) {
    return (Member *)core;
}

static inline DeviceStalls *stalls_at(const Member *member, int64_t site) {
    return &member->dispatch->sites[site].stalls;
}

// The site, if the user wrote it, and otherwise the call that led there.
static inline int64_t member_own_site(const Member *member, int64_t site) {
    return member->dispatch->sites[site].flags & SITE_IN_LIBRARY ? member->stack.caller_site : site;
}

static inline void member_add_latency(Member *member, int64_t site, int64_t cycles) {
    member->core.tally.cycles += cycles;
    member->core.tally.memory += cycles;
    stalls_at(member, site)->latency += cycles;
}

static inline int64_t place_in(uint64_t pointer) {
    return (int64_t)(pointer >> BLOCK_BITS) % (MOST_PLACES / GRANULE_BYTES) * GRANULE_BYTES;
}

// groups.c
void member_run(ts_task *task, const void *member);

// placed.c
// Once, for the buffers that the host fills or reads. Their time is that of its transfers.
void placed_move_by_host(const Dispatch *dispatch, bool is_back);
// By every PE, for those that other launches write or read.
void placed_move_by_dma(Member *member, bool is_back);

// scheduler.c
// If other threads are ready on the PE: lets them run, once this one has had its slice of time.
void threads_share_pe(Member *member, int64_t site);

// member.c
_Noreturn void member_fault(const Member *member, int64_t site, const char *format, ...)
    TS_PRINTF(3, 4);

// pointers.c
// Lets the PE reach a local or private object without the device, or stops that.
void memory_set_window(Member *member, int object, bool is_direct);
const char *memory_string(Member *member, int64_t site, uint64_t pointer);

// memory.c
// Takes the time of a load of 32 bits that passes the caches by.
void memory_load_uncached(Member *member, int64_t site, uint64_t pointer);

// copies.c
// Faults if a copy that has not been waited for owns any of the extent.
void copies_guard(const Member *member, int64_t site, const Object *object,
                  const DeviceExtent *extent, bool writes);
// Where an item ends, or a thread: waits for the copies that it has left under
// way, and marks their sites.
void copies_finish_own(Member *member, int64_t site);
// Where a group ends: marks the sites of its copies that are under way, and has the items wait.
void copies_finish_group(Member *member);
// Waits for those of the group's copies that this PE issued, and that the items wait for.
void copies_await_issued(Member *member, int64_t site);
// Once all items are at a sync point: gives the memory of those copies back to them.
void copies_release(Member *member);
