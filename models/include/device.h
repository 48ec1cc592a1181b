// What compiled code needs of the machine beyond tilesim.h: bytes, and arithmetic that the host
// does itself. It is not installed, and promises nothing.
//
// Such code runs a piece at a time, always in its task's turn, and tallies what the piece costs.
// device_settle then queues the piece's accesses at the banks, spends its cycles and waits for the
// next turn. So neither values nor cycles depend on the engine, or on where a run pauses.
#pragma once

#include "models/include/tilesim.h"

enum { DEVICE_MAX_BANKS = 256 };

typedef struct {
    int64_t cycles;          // in all; what the next two leave is overhead
    int64_t compute, memory; // as the report counts them
    int64_t operations;
    int64_t piece_cycles; // when the piece should end
    // An access of up to `direct_bytes` to the PE's own scratchpad may be tallied by adding 1 to
    // bank_accesses[address >> bank_shift & bank_mask].
    int64_t direct_bytes, bank_shift, bank_mask;
    // Where the PE's cache holds its scratchpad, a load needs no bank if its line is the first of
    // its set: if first_lines[(line & set_mask) * set_stride] is line + line_tags[is_private].
    const int64_t *first_lines; // NULL if the cache does not
    int64_t line_shift, set_mask, set_stride, line_tags[2];
    int32_t bank_accesses[DEVICE_MAX_BANKS];
} DeviceTally;

// Cycles that the machine added to a tally, in the caller's account of choice.
typedef struct {
    int64_t latency, bank_conflict, ddr, dma, barrier;
} DeviceStalls;

typedef struct Device Device;           // a PE
typedef struct SharedCache SharedCache; // the L2: a part of a scratchpad, in front of DDR

// These last as long as the plan. Make a device when its task starts. The cache may be NULL.
SharedCache *shared_cache_new(ts_plan *plan, ts_task *owner, int64_t bytes);
Device *device_new(ts_task *task, DeviceTally *tally, SharedCache *cache);

void device_settle(Device *device, DeviceStalls *stalls);
// The task's clock, with the tally.
int64_t device_now(const Device *device);
// Once the clock has passed that cycle, settling sets piece_cycles to 0. If the user has set a
// limit on the run's cycles, that holds instead.
void device_set_alarm(Device *device, int64_t cycle);
// Settles, and marks the trace.
void device_mark(Device *device, const char *name, int64_t value, DeviceStalls *stalls);

void *device_bytes(const ts_buffer *buffer);
// Whether a later launch reads it or, if not `onwards`, an earlier one wrote it. Else the host
// does.
bool device_is_handed_over(const ts_buffer *buffer, bool onwards);
// The buffer's address, if it is in the PE's own scratchpad; otherwise -1.
int64_t device_local_address(const Device *device, const ts_buffer *buffer);

typedef enum {
    ACCESS_WRITES = 1,
    ACCESS_UNCACHED = 2, // it passes the PE's cache by, and has a turn of its own
    ACCESS_SINGLE = 4,   // it is no part of a stream, whose loads from a scratchpad are not cached
    ACCESS_PRIVATE = 8,  // nothing but this PE writes there
} AccessFlags;

// Takes the time of an access that is in bounds, but for its issue slot and its latency when
// nothing is in its way. The caller moves the values. Returns whether it went past the PE's own
// cache.
bool device_access(Device *device, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags, DeviceStalls *stalls);
int64_t device_latency(const Device *device, const ts_buffer *buffer, bool is_uncached);

// Empties the PE's cache and, if asked, the shared one. It takes a cycle for each line in use.
void device_invalidate(Device *device, bool shared_too, DeviceStalls *stalls);
// Writes dirty lines back, and waits until the PE's stores have reached DDR. All of a cluster's PEs
// call it, and the last does so for the shared cache.
void device_flush(Device *device, DeviceStalls *stalls);

// Runs of bytes, repeated along two axes.
typedef struct {
    ts_buffer *buffer;
    int64_t offset, run_bytes;
    int64_t count[2], stride[2];
} DeviceExtent;

bool device_extents_overlap(const DeviceExtent *a, const DeviceExtent *b);

// Each of these settles first.
ts_dma device_copy(Device *device, const DeviceExtent *to, const DeviceExtent *from,
                   DeviceStalls *stalls);
void device_await(Device *device, ts_dma copy, DeviceStalls *stalls);
void device_barrier(Device *device, ts_barrier *barrier, DeviceStalls *stalls);

// A PE may also wake just one other, by a signal that takes as long as a barrier. These are called
// in the PE's turn, and return in a later one.
int64_t device_signal_arrival(const Device *sender);
void device_sleep(Device *device, DeviceStalls *stalls);
void device_wake(const Device *sender, Device *sleeper);
// For a signal that was sent while the PE was awake.
void device_await_signal(Device *device, int64_t arrival, DeviceStalls *stalls);
// Before a deadlock among threads is reported as a fault: one of them, for the report's waiters.
// `blocker` may be NULL.
void device_add_waiter(Device *device, const char *name, const char *place, const char *obstacle,
                       const char *blocker);
// From now on the PE's cache assumes, as after a barrier, that others have written the scratchpad.
void device_acquire(Device *device);

// A stack of its own for code that a PE's task runs by turns with other code. Any task may resume
// it. It lasts until its owner frees all that it has, or the plan ends.
typedef struct Fiber DeviceFiber;

enum { DEVICE_FIBER_BYTES = 512 * 1024 };

// NULL if the host has no room.
DeviceFiber *device_fiber_new(Device *owner, void (*body)(void *argument), void *argument);
void device_fiber_resume(DeviceFiber *fiber);
void device_fiber_suspend(DeviceFiber *fiber);
void device_free_fibers(Device *owner);
