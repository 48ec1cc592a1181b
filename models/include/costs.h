// What a machine takes for the main kinds of work, so that a built-in kernel can weigh one mapping
// against another. These choose mappings, and are never a run's time. Like driver.h, it is not
// installed.
#pragma once

#include "models/include/tilesim.h"

// In cycles, for float32.
typedef struct {
    double multiply_add;        // for each of many that keep all lanes busy
    double chained;             // for each of many that wait for the one before
    double divide, root;        // relaxed if the plan's tasks are
    double latency;             // of the scratchpad, which each stream or block operation pays once
    double barrier;             // within a cluster
    double transfer;            // before the first word of a DMA transfer comes from DDR
    double ddr_word, link_word; // of all DDR's channels together, and of one cluster's link
    int64_t access_words;       // that a load or a store takes in a cycle
    int64_t burst_words;        // the least that DDR moves
} ts_costs;

ts_costs ts_costs_of(ts_plan *plan);
