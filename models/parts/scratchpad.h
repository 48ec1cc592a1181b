// A cluster's memory. Each bank serves one access a cycle, and addresses decide which bank.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/space.h"
#include "sim/engine/resource.h"

typedef struct {
    const ScratchpadSpec *spec;
    Space space;
    Resource **banks; // NULL until it is first used
    Engine *engine;
    int cluster;
} Scratchpad;

// How many accesses go to each bank: `everywhere`, plus its entry in `extra`.
typedef struct {
    int64_t everywhere;
    int64_t extra[MACHINE_MAX_BANKS];
} BankDemand;

void scratchpad_init(Scratchpad *pad, Engine *engine, const ScratchpadSpec *spec, int cluster);
void scratchpad_clear(Scratchpad *pad);
Resource **scratchpad_banks(Scratchpad *pad);

void bank_demand_reset(BankDemand *demand, const ScratchpadSpec *spec);
// Adds the accesses that consecutive bytes take, `times` over.
void bank_demand_add(BankDemand *demand, const ScratchpadSpec *spec, int64_t address, int64_t bytes,
                     int64_t times);

// Queues the accesses at their banks now. Returns when the last has been served.
Cycle scratchpad_serve(Scratchpad *pad, const BankDemand *demand);
