// A copy that a DMA engine is asked to make.
#pragma once

#include "models/parts/region.h"
#include "sim/engine/resource.h"

// One of the places that a multicast writes, in a scratchpad.
typedef struct {
    Region region;
    RegionCursor cursor; // the engine's
} DmaTarget;

// The issuer owns it, and sets the fields before `link`. Buffers without data are only timed.
typedef struct DmaJob {
    Region to, from;                    // in scratchpads or DDR, and of equal size
    void (*landed)(struct DmaJob *job); // called when the values have been copied, all at once
    int network;
    Resource *ddr_channel; // if set, DDR is this channel, whatever the address, and is reached
    int ddr_node;          // at this node
    DmaTarget *targets;    // if set, it is a multicast to these, and `to` is not used
    int target_count;
    bool is_linked; // its packets share one reservation of their tree
    Event link;
    Task *stalled; // its issuer, while the queue has no room for it
    int64_t unsent_bytes, packets_under_way;
} DmaJob;
