// The static network: each channel has a fixed route, along which switches pass words on without
// the tiles' help.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/fifo.h"
#include "sim/engine/snapshot.h"

typedef struct StaticNetwork StaticNetwork;

typedef struct {
    Fifo *fifo;
    int64_t sent_words;
    // No other route uses its links, so a word's arrival is known when it is sent.
    bool is_direct;
    int hops;
    StaticNetwork *network;
    int32_t *links; // their numbers
} Route;

StaticNetwork *static_network_new(Engine *engine, const NocSpec *spec);
void static_network_free(StaticNetwork *network);
// Of the routes that have been closed.
int64_t static_network_payload_bytes(const StaticNetwork *network);
// Stages run in turn on a static network, so no word is under way when a frame starts.
void static_network_snapshot(StaticNetwork *network, Snapshot *snapshot);

// A route is laid, on the network where it meets the fewest others. When all are laid it is
// opened, with a fifo as deep as the buffers of all its hops.
void route_lay(Route *route, StaticNetwork *network, Arena *arena, int from, int to);
int64_t route_room(const Route *route); // in words
Fifo *route_open(Route *route, FifoEnds *ends, Arena *arena);
// Called by the sender.
void route_send(Route *route, float word);
// Adds up what it carried, and frees its links for later routes.
void route_close(Route *route);
