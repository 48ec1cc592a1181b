#include "models/parts/noc.h"

#include "models/parts/topology.h"
#include "sim/arithmetic.h"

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
typedef struct Lane {
    Event event; // when its first piece is ready
    Piece *first, *last;
    Link *link;
    Link *wanted;        // the next link of the packet in front,
    struct Lane *onward; // and its lane there, once it has one
    struct Lane *next_waiting;
    Cycle writable_at, readable_at; // by the next packet, after one has passed
    int64_t credits;                // free flits
    uint8_t first_choice, choices;  // the lanes of `wanted` that the packet may take
    bool is_taken;                  // by a packet whose tail has yet to come in
} Lane;

typedef struct Router {
    Link *links[PORTS]; // made when first used
    Link *source;       // whose lanes are the node's own queues, which have no limit
} Router;

struct Link {
    Event event;
    bool is_engaged;      // sending, or about to choose
    bool is_draining;     // one of its lanes is being read, and they share one input of the switch
    bool was_passed_over; // for that reason
    bool wraps;
    int port, last_port;
    Lane *waiting; // the lanes that ask for it, the longest-waiting first
    Lane **waiting_end;
    Lane *sending; // the lane that it is reading, and
    int sending_flits;
    Cycle delay;
    Router *far;
    Noc *noc;
    Resource *resource;
    Lane lanes[];
};

struct Noc {
    Engine *engine;
    const NocSpec *spec;
    Router *routers; // network by network
    int nodes, lanes_per_class, lane_count, piece_flits;
    Piece *spare_pieces;
    GPtrArray *owned;
    uint64_t random;
    int64_t payload_bytes;
};

Noc *noc_new(Engine *engine, const NocSpec *spec) {
    Noc *noc = g_new(Noc, 1);
    int lanes = (int)MAX(spec->virtual_channels, topology_has_rings(spec) ? 2 : 1);
    *noc = (Noc){
        .engine = engine,
        .spec = spec,
        .routers = g_new0(Router, (size_t)(topology_nodes(spec) * spec->networks)),
        .nodes = topology_nodes(spec),
        .lanes_per_class = lanes,
        .lane_count = lanes * (spec->separate_replies ? 2 : 1),
        .piece_flits =
            (int)(spec->piece_flits ? spec->piece_flits : MAX(spec->buffer_flits / 2, 1)),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    return noc;
}

void noc_free(Noc *noc) {
    g_ptr_array_unref(noc->owned);
    g_free(noc->routers);
    g_free(noc);
}

int64_t noc_payload_bytes(const Noc *noc) {
    return noc->payload_bytes;
}

static void *memory_of(Noc *noc, size_t bytes) {
    void *block = g_malloc0(bytes);
    g_ptr_array_add(noc->owned, block);
    return block;
}

static Link *link_new(Noc *noc, Router *far, int port) {
    Link *link = memory_of(noc, sizeof(Link) + (size_t)noc->lane_count * sizeof(Lane));
    *link = (Link){.port = port, .waiting_end = &link->waiting, .far = far, .noc = noc};
    for (int i = 0; i < noc->lane_count; i++)
        link->lanes[i] = (Lane){.link = link, .credits = (int)noc->spec->buffer_flits};
    return link;
}

static Link *open_port(Noc *noc, Router *router, int port) {
    const NocSpec *spec = noc->spec;
    int node = (int)(router - noc->routers) % noc->nodes;
    char network[16] = "";
    if (spec->networks > 1)
        g_snprintf(network, sizeof network, "noc%d.", (int)(router - noc->routers) / noc->nodes);
    Link *link = router->links[port] = link_new(noc, router, port);
    link->delay = spec->hop_cycles;
    if (port >= PORT_EXIT) {
        link->delay = spec->endpoint_cycles + (port == PORT_ENTRY);
        link->resource = resource_new(noc->engine, "port", node, node, "%snode%d.%s", network, node,
                                      port == PORT_ENTRY ? "out" : "in");
    } else if (spec->topology == TOPOLOGY_CROSSBAR) {
        link->resource = resource_new(noc->engine, "link", node, node, "%slink*>%d", network, node);
    } else {
        Hop hop = topology_step(spec, node, port);
        link->far += hop.next - node;
        link->wraps = hop.wraps;
        link->resource = resource_new(noc->engine, "link", node, hop.next, "%slink%d>%d", network,
                                      node, hop.next);
    }
    return link;
}

static Link *link_at(Noc *noc, Router *router, int port) {
    return router->links[port] ? router->links[port] : open_port(noc, router, port);
}

static void choose(Event *event);

static void prompt(Link *link) {
    if (link->is_engaged || !link->waiting)
        return;
    link->is_engaged = true;
    engine_arbitrate(link->noc->engine, &link->event, engine_now(link->noc->engine), choose);
}

// Finds the next link of the packet at the front of the lane, and the lanes there that it may take.
static void route(Noc *noc, Lane *lane) {
    Piece *head = lane->first;
    Router *router = lane->link->far;
    int count = noc->lanes_per_class, first = head->is_reply ? count : 0;
    Leg *leg = &head->path.legs[!head->path.legs[0].hops];
    if (lane->link == router->source) {
        lane->wanted = link_at(noc, router, PORT_ENTRY);
    } else if (!leg->hops) {
        lane->wanted = link_at(noc, router, PORT_EXIT);
    } else {
        if (noc->spec->topology == TOPOLOGY_CROSSBAR)
            router += head->packet->target - head->packet->source;
        lane->wanted = link_at(noc, router, leg->direction);
        // Past the dateline a packet keeps to the upper lanes, so no ring of full buffers can form.
        if (topology_has_rings(noc->spec)) {
            head->has_wrapped |= lane->wanted->wraps;
            first += head->has_wrapped ? count - count / 2 : 0;
            count = head->has_wrapped ? count / 2 : count - count / 2;
        }
        if (--leg->hops == 0)
            head->has_wrapped = false;
    }
    lane->first_choice = (uint8_t)first;
    lane->choices = (uint8_t)count;
}

static void ask(Event *event) {
    Lane *lane = CONTAINER_OF(event, Lane, event);
    if (lane->first->is_head)
        route(lane->link->noc, lane);
    Link *link = lane->wanted;
    lane->next_waiting = NULL;
    *link->waiting_end = lane;
    link->waiting_end = &lane->next_waiting;
    prompt(link);
}

// Returns whether the piece is in front.
static bool enqueue(Lane *lane, Piece *piece) {
    piece->next = NULL;
    *(lane->first ? &lane->last->next : &lane->first) = piece;
    lane->last = piece;
    return lane->first == piece;
}

static void finish_sending(Event *event) {
    Link *link = CONTAINER_OF(event, Link, event);
    Link *input = link->sending->link;
    link->sending->credits += link->sending_flits;
    input->is_draining = false;
    link->is_engaged = false;
    if (input->was_passed_over) {
        input->was_passed_over = false;
        for (int i = 0; i < link->noc->lane_count; i++)
            if (input->lanes[i].wanted && input->lanes[i].wanted != link)
                prompt(input->lanes[i].wanted);
    }
    prompt(input);
    prompt(link);
}

static void reach_target(Event *event) {
    Packet *packet = CONTAINER_OF(event, Packet, event);
    packet->arrive(packet);
}

static void send_piece(Link *link, Lane *lane, Lane *onward) {
    Noc *noc = link->noc;
    Engine *engine = noc->engine;
    Piece *piece = lane->first;
    Cycle now = engine_now(engine);
    Cycle sent = resource_use(link->resource, now, piece->flits, piece->bytes);
    link->sending = lane;
    link->sending_flits = piece->flits;
    lane->link->is_draining = true;
    engine_schedule(engine, &link->event, sent, finish_sending);
    // A node's own queue is no router's, and needs no allocation.
    Cycle gap = piece->is_tail && link->port != PORT_ENTRY ? noc->spec->allocation_cycles : 0;
    lane->readable_at = onward->writable_at = sent + gap;
    if ((lane->first = piece->next))
        engine_schedule(engine, &lane->event, MAX(lane->first->ready, lane->readable_at), ask);
    lane->onward = onward;
    onward->is_taken = !piece->is_tail;
    if (link->port == PORT_EXIT) {
        if (piece->is_tail)
            engine_schedule(engine, &piece->packet->event, sent + link->delay, reach_target);
        piece->next = noc->spare_pieces;
        noc->spare_pieces = piece;
        return;
    }
    onward->credits -= piece->flits;
    piece->ready = now + link->delay;
    if (enqueue(onward, piece))
        engine_schedule(engine, &onward->event, MAX(piece->ready, onward->readable_at), ask);
    if (link->port == PORT_ENTRY && piece->is_tail && piece->packet->depart)
        piece->packet->depart(piece->packet);
}

// Where the lane's first piece can go now, or NULL. A head takes the emptiest free lane.
// Sets *is_early if a lane has room, but is still being allocated.
static Lane *room_for(Link *link, const Lane *lane, bool *is_early) {
    const Piece *piece = lane->first;
    if (!piece->is_head)
        return lane->onward->credits >= piece->flits ? lane->onward : NULL;
    Lane *best = NULL, *choice = &link->lanes[lane->first_choice];
    int64_t most = piece->flits - 1;
    for (int i = 0; i < lane->choices; i++, choice++) {
        if (choice->is_taken || choice->credits <= most)
            continue;
        if (choice->writable_at > engine_now(link->noc->engine)) {
            *is_early = true;
        } else {
            best = choice;
            most = choice->credits;
        }
    }
    return best;
}

// The router's inputs take turns and, within one, the lane that has waited longest goes first.
static void choose(Event *event) {
    Link *link = CONTAINER_OF(event, Link, event);
    Lane **winner = NULL, *onward = NULL;
    int nearest = PORTS;
    bool is_early = false;
    for (Lane **place = &link->waiting, *lane; (lane = *place); place = &lane->next_waiting) {
        int turn = lane->link->port - link->last_port - 1;
        turn += turn < 0 ? PORTS : 0;
        Lane *room = turn < nearest ? room_for(link, lane, &is_early) : NULL;
        if (room && lane->link->is_draining) {
            lane->link->was_passed_over = true;
        } else if (room) {
            winner = place;
            onward = room;
            nearest = turn;
        }
    }
    if (!winner) {
        Engine *engine = link->noc->engine;
        if ((link->is_engaged = is_early))
            engine_arbitrate(engine, event, engine_now(engine) + 1, choose);
        return;
    }
    Lane *lane = *winner;
    if (!(*winner = lane->next_waiting))
        link->waiting_end = winner;
    link->last_port = lane->link->port;
    send_piece(link, lane, onward);
}

static Piece *piece_new(Noc *noc) {
    enum { BATCH = 256 };
    if (!noc->spare_pieces) {
        noc->spare_pieces = memory_of(noc, BATCH * sizeof(Piece));
        for (int i = 0; i + 1 < BATCH; i++)
            noc->spare_pieces[i].next = &noc->spare_pieces[i + 1];
    }
    Piece *piece = noc->spare_pieces;
    noc->spare_pieces = piece->next;
    return piece;
}

void noc_send(Noc *noc, Packet *packet) {
    const NocSpec *spec = noc->spec;
    Router *router = &noc->routers[packet->network * noc->nodes + packet->source];
    if (!router->source)
        router->source = link_new(noc, router, PORT_ENTRY);
    bool is_reply = packet->is_reply && spec->separate_replies;
    Lane *queue = &router->source->lanes[is_reply];
    bool was_empty = !queue->first;
    Path path = topology_path(spec, packet->network, packet->source, packet->target, &noc->random);
    packet->hops = path.legs[0].hops + path.legs[1].hops;
    noc->payload_bytes += packet->bytes;
    int64_t flits = 1 + divide_up(packet->bytes, spec->link_bytes), bytes = packet->bytes;
    for (bool is_head = true; flits > 0; is_head = false) {
        Piece *piece = piece_new(noc);
        int64_t size = MIN(flits, noc->piece_flits);
        *piece = (Piece){.packet = packet,
                         .path = path,
                         .flits = (int)size,
                         .bytes = (int)MIN(bytes, (size - is_head) * spec->link_bytes),
                         .is_head = is_head,
                         .is_tail = size == flits,
                         .is_reply = is_reply};
        flits -= size;
        bytes -= piece->bytes;
        enqueue(queue, piece);
    }
    if (was_empty)
        ask(&queue->event);
}
