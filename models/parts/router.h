// The inside of the packet networks: routers, their links, and how pieces of packets cross them.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/packet.h"
#include "models/parts/topology.h"
#include "sim/engine/resource.h"

// A router's ports: its links to other routers, then the way out to its node and the way in.
enum { PORT_EXIT = LINKS_PER_NODE, PORT_ENTRY, PORTS };

typedef struct Link Link;

// Consecutive flits of one packet, which cross each link together.
typedef struct Piece {
    struct Piece *next;
    Packet *packet;
    Cycle ready; // when it can leave the buffer that it is in
    Path path;   // what is left of it
    int flits, bytes;
    bool is_head, is_tail, is_reply;
    bool has_wrapped; // in its present leg
} Piece;

// A virtual channel: one queue at the far end of a link. Only its first piece can move on.
typedef struct VirtualChannel {
    Event event; // when its first piece is ready
    Piece *first, *last;
    Link *link;
    Link *wanted;                  // the next link of the packet in front,
    struct VirtualChannel *onward; // and its channel there, once it has one
    struct VirtualChannel *next_waiting;
    Cycle writable_at, readable_at; // by the next packet, after one has passed
    int64_t credits;                // free flits
    uint8_t first_choice, choices;  // the channels of `wanted` that the packet may take
    bool is_taken;                  // by a packet whose tail has yet to come in
} VirtualChannel;

typedef struct Router {
    Link *links[PORTS]; // made when first used
    Link *source;       // whose channels are the node's own queues, which have no limit
} Router;

struct Link {
    Event event;
    bool is_engaged;  // sending, or about to choose
    bool is_draining; // one of its channels is being read, and they share one input of the switch
    bool was_passed_over; // for that reason
    bool wraps;
    int port, last_port;
    VirtualChannel *waiting; // the channels that ask for it, the longest-waiting first
    VirtualChannel **waiting_end;
    VirtualChannel *sending; // the channel that it is reading, and
    int sending_flits;
    Cycle delay;
    Router *far;
    Noc *noc;
    Resource *resource;
    VirtualChannel channels[];
};

struct Noc {
    Engine *engine;
    const NocSpec *spec;
    Router *routers; // network by network
    int nodes, channels_per_class, channel_count, piece_flits;
    Piece *spare_pieces;
    GPtrArray *owned;
    uint64_t random;
    int64_t payload_bytes;
};

// Zeroed host memory that lasts as long as the networks.
void *router_memory(Noc *noc, size_t bytes);
// Adds a piece to its node's own queue. A packet's pieces go in one after another.
void router_inject(Noc *noc, Router *router, Piece *piece);
