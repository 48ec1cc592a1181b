// The packet networks: input-queued wormhole routers, with virtual channels and credits.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/packet.h"
#include "sim/engine/resource.h"

Noc *noc_new(Engine *engine, const NocSpec *spec);
void noc_free(Noc *noc);

// From an event or a task's turn. With several virtual channels, one packet can overtake another.
void noc_send(Noc *noc, Packet *packet);
// The node has dealt with one of the held packets that reached it.
void noc_release(Noc *noc, int network, int node);
// Links that nothing waits for forget whose turn is next, and routes start their draws again.
void noc_start_frame(Noc *noc);
int64_t noc_payload_bytes(const Noc *noc);
