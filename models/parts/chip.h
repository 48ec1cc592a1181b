// A machine's memories and networks, built on one engine so that they all contend together.
#pragma once

#include "models/parts/cache.h"
#include "models/parts/ddr.h"
#include "models/parts/noc.h"
#include "models/parts/scratchpad.h"
#include "models/parts/static_network.h"

// What has been used at all, where no counter shows it.
typedef struct {
    uint64_t instruction_kinds; // a bit for each that a stream or a single operation has had
    bool has_branched, has_read_ahead, has_multicast;
} ChipUse;

// Cluster i is at node i.
typedef struct {
    const Machine *machine;
    Engine *engine;
    Scratchpad *scratchpads;
    Ddr ddr;
    Noc *noc;                      // one of these two,
    StaticNetwork *static_network; // by the machine's switching
    Cache **caches;                // by PE, made when first used
    struct Dma **dmas;             // by network and cluster, likewise
    struct Trips *trips;           // of the PEs' own requests, likewise
    struct LinkRoute *host_routes; // likewise
    struct Recordings *recordings; // of streams, likewise; with
    GDestroyNotify free_recordings;
    // If it is set, a task leaves its PE's cache and its L2 as they are, for the next launch.
    bool keeps_caches;
    Cache **kept_l2s; // by cluster; NULL where no launch has left one
    ChipUse use;
    GPtrArray *owned; // blocks that are freed with the chip
} Chip;

// The machine must have its final size.
Chip *chip_new(const Machine *machine, Engine *engine);
void chip_free(Chip *chip);

Cache *chip_cache(Chip *chip, int cluster, int pe);
// Zeroed host memory that lasts as long as the chip.
void *chip_memory(Chip *chip, size_t bytes);

int64_t chip_network_bytes(const Chip *chip);
// Of the fullest scratchpad.
int64_t chip_scratchpad_peak_bytes(const Chip *chip);
