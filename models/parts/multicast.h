// One packet for several nodes. It follows the tree that their routes make together: each link
// carries it once, and a router copies it where the tree branches.
#pragma once

#include "models/parts/packet.h"
#include "sim/engine/snapshot.h"

typedef struct {
    int network, source;
    int64_t bytes;  // of payload, after one flit of header
    bool is_linked; // it uses the reservation of the packet before, and waits for none of its own
    // The events of one or more Packets, of which only `target` and `arrive` are read. Each is
    // under way until it has arrived.
    EventList copies;
} Multicast;

// From an event or a task's turn. A node's multicasts leave in the order in which it sends them.
void multicast_send(Noc *noc, Multicast multicast);

struct MulticastChannel;
void multicast_snapshot(const struct MulticastChannel *channel, Snapshot *snapshot);
