// DDR: channels over which addresses are interleaved. In the flat model each has a fixed rate and
// latency. With a device, each has a controller and banks.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/dram_controller.h"
#include "models/parts/space.h"
#include "sim/engine/snapshot.h"

typedef struct {
    const DdrSpec *spec;
    Engine *engine;
    Space space;
    Resource **channels;          // their data buses; `from` is each one's node
    DramController **controllers; // by channel; NULL in the flat model
    int64_t *stream_addresses;    // by channel, for reads and for writes: see ddr_stream_address
    int64_t read_bytes, written_bytes;
} Ddr;

void ddr_init(Ddr *ddr, Engine *engine, const Machine *machine);
void ddr_clear(Ddr *ddr);

void ddr_snapshot(Ddr *ddr, Snapshot *snapshot);

// The channel that a transfer to this node reaches, or -1 if it does not reach DDR.
int ddr_channel_at(const Machine *machine, int node);
Resource *ddr_channel_of(const Ddr *ddr, int64_t address);

// ---- With a device ----

// An address as its channel sees it, with no gaps for the other channels' blocks.
int64_t ddr_address_in_channel(const Ddr *ddr, int64_t address);
// One for bytes that have none: a channel's reads of such bytes follow one another, as its writes
// do.
int64_t ddr_stream_address(Ddr *ddr, const Resource *channel, int64_t bytes, bool writes);
// Refreshes are brought forward to that cycle, and count from it, so that frames can repeat
// exactly.
void ddr_start_frame(Ddr *ddr, Cycle cycle);
// Of all channels so far. All zeros in the flat model.
DramCounts ddr_counts(const Ddr *ddr);
// Ticks that all the channels have spent together, as the mean cycles of one.
double ddr_mean_cycles(const Ddr *ddr, DramTick ticks);
// The most of any channel: see dram_controller_held_cycles.
double ddr_held_cycles(const Ddr *ddr);
