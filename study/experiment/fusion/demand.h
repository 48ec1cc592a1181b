// Adds up what a launch would ask of DDR, the links and the DMA engines.
#pragma once

#include "models/include/tilesim_strips.h"
#include "models/machine/machine.h"

typedef struct TransferDemand TransferDemand;

TransferDemand *transfer_demand_new(const Machine *machine);
void transfer_demand_free(TransferDemand *demand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TransferDemand, transfer_demand_free)

typedef struct {
    int cluster;  // that gets or puts
    ts_patch far; // what it reads or writes
    int holder;   // the cluster whose scratchpad has that, or -1 for DDR
    bool writes;
    bool is_scattered; // in the room, no two elements lie together
} Transfer;

// Returns the cycles that the transfer would take alone.
double transfer_demand_add(TransferDemand *demand, Transfer transfer);
// Those of the busiest resource.
double transfer_demand_cycles(const TransferDemand *demand);
