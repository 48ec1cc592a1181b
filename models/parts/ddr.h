// DDR: channels of a fixed rate and latency, over which addresses are interleaved.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/space.h"
#include "sim/engine/resource.h"

typedef struct {
    const DdrSpec *spec;
    Engine *engine;
    Space space;
    Resource **channels; // `from` is each one's node
    int64_t read_bytes, written_bytes;
} Ddr;

void ddr_init(Ddr *ddr, Engine *engine, const Machine *machine);
void ddr_clear(Ddr *ddr);

// The channel that a transfer to this node reaches, or -1 if it does not reach DDR.
int ddr_channel_at(const Machine *machine, int node);
Resource *ddr_channel_of(const Ddr *ddr, int64_t address);
// The size of the whole bursts that hold these bytes.
int64_t ddr_burst_bytes(const Ddr *ddr, int64_t address, int64_t bytes);
// Queues `bytes` of payload, in `burst_bytes` of bursts, now. Returns when the access has ended.
Cycle ddr_serve(Ddr *ddr, Resource *channel, int64_t bytes, int64_t burst_bytes, bool writes);
