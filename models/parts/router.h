// The inside of the packet networks: routers, their links, and how pieces of packets cross them.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/packet.h"
#include "models/parts/topology.h"
#include "sim/arithmetic.h"
#include "sim/engine/resource.h"

// A router's ports: its links to other routers, then the way out to its node and the way in.
enum { PORT_EXIT = LINKS_PER_NODE, PORT_ENTRY, PORTS };
// At each link, the ports take turns with one more input, which stands for all multicasts.
enum { MULTICAST_TURN = PORTS, TURNS };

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
    int readers;      // the branches of a multicast that have yet to send it on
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
    // Set if it is a branch of a multicast, which sends its own pieces.
    void (*send)(struct VirtualChannel *channel);
} VirtualChannel;

typedef struct Router {
    Link *links[PORTS]; // made when first used
    Link *source;       // whose channels are the node's own queues, which have no limit
    int64_t held;       // packets that have arrived, and that the node has yet to release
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
    // At a node's port: the memory there will have moved the last piece so long after it started.
    Cycle paced_from;
    double paced_cycles;
    Router *far;
    Noc *noc;
    Resource *resource;
    struct MulticastChannel *multicast; // made when first used
    VirtualChannel channels[];
};

struct Noc {
    Engine *engine;
    const NocSpec *spec;
    Router *routers; // network by network
    int nodes, channels_per_class, channel_count, piece_flits;
    Link *multicast_input; // never draining, as each branch reads its buffer on its own
    Piece *spare_pieces;
    struct Branch *spare_branches;
    EventList spare_trees;
    GPtrArray *owned;
    uint64_t random;
    int64_t payload_bytes;
};

// What is left of them.
static inline double link_paced_cycles(const Link *link, Cycle now) {
    return MAX(link->paced_cycles - (double)(now - link->paced_from), 0);
}

// Zeroed host memory that lasts as long as the networks.
void *router_memory(Noc *noc, size_t bytes);
Link *router_link(Noc *noc, Router *router, int port);
// The channel's first piece is ready, and waits for its `wanted` link.
void router_ask(VirtualChannel *channel);
// Has an idle link choose again, because something that held a piece up has changed.
void router_prompt(Link *link);
// For the event of a packet whose tail has left the network.
void router_deliver(Event *event);
void router_release(Router *router);
// Adds a piece to its node's own queue. A packet's pieces go in one after another.
void router_inject(Noc *noc, Router *router, Piece *piece);

// Adds a batch to the spare pieces, of which there are none.
void router_stock_pieces(Noc *noc);

static inline Piece *router_piece_new(Noc *noc) {
    if (!noc->spare_pieces)
        router_stock_pieces(noc);
    Piece *piece = noc->spare_pieces;
    noc->spare_pieces = piece->next;
    return piece;
}

static inline void router_piece_free(Noc *noc, Piece *piece) {
    piece->next = noc->spare_pieces;
    noc->spare_pieces = piece;
}

// What is left of a packet that is being cut into pieces.
typedef struct {
    int64_t flits, bytes;
    bool has_header;
} Cutter;

static inline Cutter router_cutter(const Noc *noc, int64_t bytes) {
    return (Cutter){1 + divide_up(bytes, noc->spec->link_bytes), bytes, .has_header = true};
}

// The next piece, with only its size and its place in the packet filled in.
static inline Piece *router_cut(Noc *noc, Cutter *cutter) {
    Piece *piece = router_piece_new(noc);
    int64_t flits = MIN(cutter->flits, noc->piece_flits);
    int64_t bytes = MIN(cutter->bytes, (flits - cutter->has_header) * noc->spec->link_bytes);
    *piece = (Piece){.flits = (int)flits,
                     .bytes = (int)bytes,
                     .is_head = cutter->has_header,
                     .is_tail = flits == cutter->flits};
    *cutter = (Cutter){cutter->flits - flits, cutter->bytes - bytes, .has_header = false};
    return piece;
}
