// One packet's worth of a DMA job: requested, read, carried, written and acknowledged.
#pragma once

#include "models/parts/chip.h"
#include "models/parts/dma_job.h"

// What the parts that one engine sends have in common.
typedef struct {
    Chip *chip;
    int cluster;
    // What answers reads of that cluster's scratchpad, on that network.
    Resource *(*replies_of)(Chip *chip, int cluster, int network);
    void (*ended)(DmaJob *job, void *thread);
    EventList spare_parts;
} DmaSender;

// The next bytes of a job that a thread is working on.
typedef struct {
    DmaJob *job;
    void *thread;
    int64_t bytes;
    RegionCursor to, from; // a multicast's targets have their own cursors
} DmaSlice;

// From an event. Calls the sender's `ended` in a later cycle.
void dma_part_send(DmaSender *sender, const DmaSlice *slice);

// For a part and its header, which says no more on a wider link. A rate of 0 is no limit.
static inline double dma_part_cycles(int64_t bytes, double bytes_per_cycle) {
    enum { HEADER_BYTES = 32 };
    return bytes_per_cycle > 0 ? (double)(bytes + HEADER_BYTES) / bytes_per_cycle : 0;
}
