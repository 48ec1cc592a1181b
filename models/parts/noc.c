#include "models/parts/noc.h"

#include "models/parts/topology.h"
#include "sim/arithmetic.h"

// A packet changes to the second lane where a ring closes, so no cycle of full buffers can form.
enum { LANES = 2 };

typedef enum { LINK_HOP, LINK_ENTRY, LINK_EXIT } LinkKind;

typedef struct Link {
    Noc *noc;
    Resource *resource;
    LinkKind kind;
    int far_node;
    EventList waiting[LANES];
    int64_t credits[LANES]; // free flits in the buffer at its far end
    int last_lane;
    Event event;
    bool engaged; // sending, or about to choose
    struct {
        struct Link *link;
        int lane;
        int64_t flits;
    } vacated; // the room that the packet being sent will have left behind
} Link;

struct Noc {
    Engine *engine;
    const NocSpec *spec;
    Link **links; // made when first used: the hops, then each node's entry and exit
    int link_count;
    int64_t payload_bytes;
};

Noc *noc_new(Engine *engine, const NocSpec *spec) {
    Noc *noc = g_new(Noc, 1);
    int count = topology_nodes(spec) * (LINKS_PER_NODE + 2);
    *noc = (Noc){engine, spec, g_new0(Link *, (size_t)count), count, 0};
    return noc;
}

void noc_free(Noc *noc) {
    for (int i = 0; i < noc->link_count; i++)
        g_free(noc->links[i]);
    g_free(noc->links);
    g_free(noc);
}

int64_t noc_payload_bytes(const Noc *noc) {
    return noc->payload_bytes;
}

static Link *link_at(Noc *noc, int index, LinkKind kind, int from, int to) {
    if (noc->links[index])
        return noc->links[index];
    Link *link = noc->links[index] = g_new(Link, 1);
    int64_t room = noc->spec->buffer_flits;
    *link = (Link){.noc = noc, .kind = kind, .far_node = to, .credits = {room, room}};
    if (kind != LINK_HOP)
        link->resource = resource_new(noc->engine, "port", from, to, "node%d.%s", from,
                                      kind == LINK_ENTRY ? "out" : "in");
    else if (noc->spec->topology == TOPOLOGY_CROSSBAR)
        link->resource = resource_new(noc->engine, "link", to, to, "link*>%d", to);
    else
        link->resource = resource_new(noc->engine, "link", from, to, "link%d>%d", from, to);
    return link;
}

static Link *port_of(Noc *noc, int node, LinkKind kind) {
    int index = topology_nodes(noc->spec) * LINKS_PER_NODE + 2 * node + (kind == LINK_EXIT);
    return link_at(noc, index, kind, node, node);
}

static void choose(Event *event);

static void prompt(Link *link) {
    if (link->engaged || (!link->waiting[0].first && !link->waiting[1].first))
        return;
    link->engaged = true;
    engine_arbitrate(link->noc->engine, &link->event, engine_now(link->noc->engine), choose);
}

static void queue_at(Link *link, Packet *packet) {
    event_list_append(&link->waiting[packet->lane], &packet->event);
    prompt(link);
}

static void reach_router(Event *event) {
    Packet *packet = CONTAINER_OF(event, Packet, event);
    Noc *noc = packet->noc;
    if (packet->at == packet->target) {
        queue_at(port_of(noc, packet->at, LINK_EXIT), packet);
        return;
    }
    Hop hop = topology_hop(noc->spec, packet->at, packet->target);
    packet->lane = hop.wraps || (hop.dimension == packet->dimension && packet->lane);
    packet->dimension = hop.dimension;
    queue_at(link_at(noc, hop.link, LINK_HOP, packet->at, hop.next), packet);
}

static void reach_target(Event *event) {
    Packet *packet = CONTAINER_OF(event, Packet, event);
    packet->arrive(packet);
}

static void finish_sending(Event *event) {
    Link *link = CONTAINER_OF(event, Link, event);
    if (link->vacated.link) {
        link->vacated.link->credits[link->vacated.lane] += link->vacated.flits;
        prompt(link->vacated.link);
    }
    link->engaged = false;
    prompt(link);
}

// A packet longer than a buffer takes all of it.
static int64_t room_for(const Packet *packet) {
    return MIN(packet->flits, packet->noc->spec->buffer_flits);
}

static void send_on(Link *link, int lane) {
    Packet *packet = CONTAINER_OF(event_list_pop(&link->waiting[lane]), Packet, event);
    Engine *engine = link->noc->engine;
    const NocSpec *spec = link->noc->spec;
    Cycle now = engine_now(engine);
    Cycle tail_sent = resource_use(link->resource, now, packet->flits, packet->bytes);
    link->last_lane = lane;
    link->vacated.link = packet->held;
    link->vacated.lane = packet->held_lane;
    link->vacated.flits = room_for(packet);
    engine_schedule(engine, &link->event, tail_sent, finish_sending);
    if (link->kind == LINK_EXIT) {
        engine_schedule(engine, &packet->event, tail_sent + spec->endpoint_cycles, reach_target);
        return;
    }
    link->credits[lane] -= room_for(packet);
    packet->held = link;
    packet->held_lane = lane;
    packet->at = link->far_node;
    Cycle delay = link->kind == LINK_ENTRY ? spec->endpoint_cycles : spec->hop_cycles;
    engine_schedule(engine, &packet->event, now + delay, reach_router);
}

static void choose(Event *event) {
    Link *link = CONTAINER_OF(event, Link, event);
    for (int turn = 1; turn <= LANES; turn++) {
        int lane = (link->last_lane + turn) % LANES;
        Event *first = link->waiting[lane].first;
        if (first && link->credits[lane] >= room_for(CONTAINER_OF(first, Packet, event))) {
            send_on(link, lane);
            return;
        }
    }
    link->engaged = false;
}

void noc_send(Noc *noc, Packet *packet) {
    packet->noc = noc;
    packet->flits = 1 + divide_up(packet->bytes, noc->spec->link_bytes);
    packet->dimension = packet->lane = 0;
    packet->held = NULL;
    noc->payload_bytes += packet->bytes;
    queue_at(port_of(noc, packet->source, LINK_ENTRY), packet);
}
