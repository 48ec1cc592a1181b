// The packet networks: input-queued wormhole routers, with virtual channels and credits.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/resource.h"

typedef struct Noc Noc;

// The sender owns it, and sets all but the last two fields.
typedef struct Packet {
    int network, source, target;
    bool is_reply;
    int64_t bytes;                         // of payload, after one flit of header
    void (*depart)(struct Packet *packet); // optional: called when its tail starts to enter
    void (*arrive)(struct Packet *packet); // called when its tail has left the network
    int hops;
    Event event; // the sender's to use while the packet is not under way
} Packet;

Noc *noc_new(Engine *engine, const NocSpec *spec);
void noc_free(Noc *noc);

// From an event or a task's turn. With several virtual channels, one packet can overtake another.
void noc_send(Noc *noc, Packet *packet);
int64_t noc_payload_bytes(const Noc *noc);
