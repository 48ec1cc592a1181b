// The controller of one DRAM channel, which reorders requests to keep the data bus busy.
//
//     waiting --> read queue ----> a queue for each bank --> the bus
//             `-> write buffer --'
//
// Runs are admitted in order. Reads move on as their banks have room, and writes in batches. Each
// bank offers its oldest row hit, or else its oldest run, and the one that can start soonest goes.
#pragma once

#include "models/parts/dram_request.h"
#include "sim/engine/resource.h"

typedef struct DramController DramController;

DramController *dram_controller_new(const DdrSpec *spec, Resource *bus);
void dram_controller_free(DramController *controller);

// Queues a part of a request, whose other parts must be queued in the same event or turn. The
// address counts within the channel.
void dram_controller_add(DramController *controller, DramRequest *request, int64_t address,
                         int64_t bytes);
// From a cycle that has not passed: see dram_banks_realign.
void dram_controller_realign(DramController *controller, Cycle cycle);
DramCounts dram_controller_counts(const DramController *controller);
// For how long the bus has carried data, or has kept a request waiting for a row, a turn or a
// refresh.
double dram_controller_held_cycles(const DramController *controller);
