// The packet network: cut-through, with finite buffers and contention on each link.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/resource.h"

typedef struct Noc Noc;

// The sender owns it, and sets the first four fields.
typedef struct Packet {
    int source, target;
    int64_t bytes;                         // of payload, after one flit of header
    void (*arrive)(struct Packet *packet); // called when its tail has left the network
    Event event;
    Noc *noc;
    int at, dimension, lane;
    int64_t flits;
    struct Link *held; // the link in whose buffer it sits
    int held_lane;
} Packet;

Noc *noc_new(Engine *engine, const NocSpec *spec);
void noc_free(Noc *noc);

// From an event or a task's turn. Packets between two nodes keep their order.
void noc_send(Noc *noc, Packet *packet);
int64_t noc_payload_bytes(const Noc *noc);
