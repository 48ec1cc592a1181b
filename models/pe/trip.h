// A PE's request to a memory outside its cluster: over the packet network, where it contends with
// DMA, to a DDR channel or to another cluster's banks, and back with the data if it reads.
//
// The machine's latencies are those of a load from the next node, on an idle chip. So one hop each
// way is a part of them, while further hops and queues add to them. A static network carries no
// packets, and there a request is at its memory at once.
#pragma once

#include "models/parts/memory_access.h"
#include "models/pe/batch.h"

typedef struct Trip {
    Packet packet;
    MemoryAccess access;
    ts_task *task;
    Cycle ready; // when the PE has the data; CYCLE_NEVER until that is known
    // These two are its owner's to use.
    struct Trip *next;
    int64_t wanted_bytes;
    // If it is set, it is called when the data has come, and the trip then ends by itself.
    void (*arrived)(struct Trip *trip);

    // The access's region is in a stand-in for the whole memory, as a line has no one buffer.
    Region region;
    ts_buffer memory;
    Cycle unhindered;        // when the data would be there if it met no queue
    struct Backlog *backlog; // that it is a part of, if it was posted, and
    int64_t backlog_ticks;   // by how much
    ts_task *waiters;
} Trip;

// It takes the task's turn. A trip leaves at `departure`, or at once if that is not in the future.
Trip *trip_new(ts_task *task, MemoryRange range, bool writes);

// ---- Reads that a PE waits for ----

void trip_send(Trip *trip, Cycle departure);
// Stalls until the data has come. Several tasks may, if each has its turn.
void trip_await(ts_task *task, Trip *trip);
// Waits for a trip that has no `arrived`, and ends it.
void trip_finish(Trip *trip);
// The whole of one.
void trip_read(ts_task *task, MemoryRange range);

// ---- Posted requests, which end by themselves ----

void trip_post(Trip *trip, Cycle departure);
// After posting: stalls while that memory's queue is full.
void trips_hold_back(ts_task *task);
// Stalls until all that the task has posted has reached its memory.
void trips_drain(ts_task *task);

void trips_snapshot(const Chip *chip, Snapshot *snapshot);
