// A compiled OpenCL kernel with its arguments and its NDRange: all that the device needs.
#pragma once

#include "frontends/opencl/device/abi.h"

typedef enum { MODE_SPMD, MODE_LINEARIZED, MODE_NATIVE } Mode;

enum {
    OBJECT_ALIGNMENT_BYTES = 32,
    PRINTED_BYTES = 64 * 1024,
    GROUP_CYCLE_LIMIT = 100 * 1000 * 1000
};

typedef struct {
    AddressSpace space;
    int flags;
    int64_t bytes; // for a sync point, its kind
    DeviceStalls stalls;
    // Of global memory. A scattered one went to DDR, far from the last of its PE and of its group.
    int64_t accesses, scattered;
    bool is_unawaited; // a copy that was made here was still under way when its maker ended
    // A bit for each PAPI event that was added here, and that nothing counts.
    uint64_t unsimulated_events;
    const char *file;
    int line, line_index;
} Site;

// A buffer, or an array of the program's. Object 0 is what a null pointer points to.
typedef struct {
    const char *name;
    AddressSpace space;
    int64_t bytes;
    ts_buffer *buffer; // of a global or constant one
    int64_t copies;    // that are under way with it
    Storage storage;
    const void *first_values; // of a variable that has copies
    int64_t offset;  // of a local one in its group's memory, or of a private one in its item's
    int64_t cluster; // whose scratchpad a global one is to be in, or -1
    ts_buffer *home; // of one that is so placed: where its values come from and go back to
    bool is_written; // by the kernel
} Object;

typedef struct Dispatch {
    Step *const *steps;
    int step_count;
    NativeNeeds native;
    Site *sites;
    int site_count;
    Block *blocks;
    Object *objects;
    int object_count;
    int64_t frame_bytes; // 0 if the kernel has no sync point
    const uint64_t *arguments;
    int64_t assumed_latency[SPACE_ANY + 1]; // what the blocks' costs hold already
    int64_t line_bytes, access_bytes;
    int64_t group_cycles; // for a PE to take up a work-group

    Mode mode;
    int dimensions;
    int64_t global[3], local[3], offset[3];
    int64_t launches, group_cycle_limit;
    int64_t shared_cache_bytes, cache_set_bytes;
    bool cache_gives_way; // to the kernel's own memory, as the user has not set its size
    int64_t bank_bytes;   // to which the scratchpad aligns its buffers
    bool invalidates, flushes;

    // Called in the turn of the last task to end, with the results in their buffers.
    void (*on_end)(struct Dispatch *dispatch);
    int64_t local_bytes, private_bytes;   // for each group, and each item
    int64_t stack_count, stack_bytes;     // in the scratchpad, for each team
    int64_t variable_bytes, thread_bytes; // of a cluster's variables in DDR, and of a thread's own
    int64_t start, end, item_regions, dealing_cycles;
    char *printed;
} Dispatch;

static inline int64_t group_items(const Dispatch *dispatch) {
    return dispatch->local[0] * dispatch->local[1] * dispatch->local[2];
}

static inline int64_t group_count(const Dispatch *dispatch) {
    return dispatch->global[0] * dispatch->global[1] * dispatch->global[2] / group_items(dispatch);
}

// Makes the tasks and their memory, or refuses. The launch must last as long as the plan.
void dispatch_plan(ts_plan *plan, Dispatch *dispatch);
