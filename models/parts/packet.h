// What travels on a packet network.
#pragma once

#include "sim/engine/queue.h"

typedef struct Noc Noc;

// The sender owns it, and sets all but the last two fields.
typedef struct Packet {
    int network, source, target;
    bool is_reply;
    int64_t bytes;                         // of payload, after one flit of header
    void (*depart)(struct Packet *packet); // optional: called when its tail starts to enter
    void (*arrive)(struct Packet *packet); // called when its tail has left the network
    // Optional: called when its head starts to leave the network.
    void (*emerge)(struct Packet *packet);
    bool is_ordered; // it keeps to the first virtual channel, and that one's twin past a dateline
    // Once it has arrived, it is one of its target's noc.pending_requests until noc_release.
    bool is_held;
    // If not 0, the most bytes a cycle that its source supplies, and that its target takes in.
    double source_rate, target_rate;
    int hops;
    Event event; // the sender's to use while the packet is not under way
} Packet;
