#include "models/parts/static_network.h"

#include "models/machine/edge.h"
#include "models/parts/topology.h"
#include "sim/arithmetic.h"

typedef struct {
    Resource *resource;
    int routes;
} Wire;

struct StaticNetwork {
    Engine *engine;
    const NocSpec *spec;
    Wire *wires;
    int64_t payload_bytes;
};

typedef struct MovingWord {
    Event event;
    Route *route;
    FifoSlot *slot;
    float value;
    guint hop;
} MovingWord;

StaticNetwork *static_network_new(Engine *engine, const NocSpec *spec) {
    StaticNetwork *network = g_new(StaticNetwork, 1);
    int64_t nodes = topology_nodes(spec) + edge_port_count(spec);
    size_t count = (size_t)(nodes * LINKS_PER_NODE * spec->static_networks);
    *network = (StaticNetwork){engine, spec, g_new0(Wire, count), 0};
    return network;
}

void static_network_free(StaticNetwork *network) {
    g_free(network->wires);
    g_free(network);
}

int64_t static_network_payload_bytes(const StaticNetwork *network) {
    return network->payload_bytes;
}

static Wire *wire_at(const StaticNetwork *network, int plane, Hop hop) {
    return &network->wires[hop.link * network->spec->static_networks + plane];
}

// A port has one link in and one out, both to its tile.
static Hop next_hop(const NocSpec *spec, int at, int target) {
    if (edge_is_port(spec, at))
        return (Hop){.link = at * LINKS_PER_NODE, .next = edge_port_at(spec, at).tile};
    int tile = edge_is_port(spec, target) ? edge_port_at(spec, target).tile : target;
    return at == tile ? (Hop){.link = target * LINKS_PER_NODE + 1, .next = target}
                      : topology_hop(spec, at, tile);
}

static int quietest_plane(const StaticNetwork *network, int from, int to) {
    int best = 0, fewest = INT_MAX;
    for (int plane = 0; plane < network->spec->static_networks; plane++) {
        int met = 0;
        for (Hop hop = {.next = from}; hop.next != to;) {
            hop = next_hop(network->spec, hop.next, to);
            met += wire_at(network, plane, hop)->routes;
        }
        if (met < fewest) {
            fewest = met;
            best = plane;
        }
    }
    return best;
}

void route_lay(Route *route, StaticNetwork *network, int from, int to) {
    *route = (Route){.network = network, .links = g_ptr_array_new()};
    int plane = quietest_plane(network, from, to);
    for (int at = from; at != to;) {
        Hop hop = next_hop(network->spec, at, to);
        Wire *wire = wire_at(network, plane, hop);
        if (!wire->resource)
            wire->resource =
                resource_new(network->engine, "link", at, hop.next,
                             plane ? "link%d>%d.%d" : "link%d>%d", at, hop.next, plane);
        wire->routes++;
        g_ptr_array_add(route->links, wire);
        at = hop.next;
    }
}

static Resource *link_of(const Route *route, guint hop) {
    return ((Wire *)route->links->pdata[hop])->resource;
}

// What is left of the way when a word has started on its last link.
static Cycle last_leg(const Route *route) {
    const NocSpec *spec = route->network->spec;
    return spec->hop_cycles + route->word_cycles - 1 + 2 * spec->endpoint_cycles;
}

void route_open(Route *route, Fifo *fifo, const char *name, Task *sender, Task *receiver) {
    const NocSpec *spec = route->network->spec;
    int64_t hops = route->links->len;
    fifo_init(fifo, name, sender, receiver, hops * spec->buffer_flits, hops * spec->hop_cycles);
    route->fifo = fifo;
    route->word_cycles = divide_up(WORD_BYTES, spec->link_bytes);
    route->latency = (hops - 1) * spec->hop_cycles + last_leg(route);
    route->is_direct = true;
    for (guint hop = 0; hop < hops; hop++)
        route->is_direct &= ((Wire *)route->links->pdata[hop])->routes == 1;
    if (!route->is_direct)
        route->words = g_new(MovingWord, (size_t)fifo->depth);
}

static void take_link(Event *event) {
    MovingWord *word = CONTAINER_OF(event, MovingWord, event);
    Route *route = word->route;
    Engine *engine = route->network->engine;
    Cycle start = resource_use(link_of(route, word->hop), engine_now(engine), route->word_cycles,
                               WORD_BYTES) -
                  route->word_cycles;
    if (++word->hop == route->links->len)
        fifo_deliver(route->fifo, word->slot, word->value, start + last_leg(route));
    else
        engine_schedule(engine, event, start + route->network->spec->hop_cycles, take_link);
}

static void show_word(const Route *route, Cycle sent) {
    for (guint hop = 0; hop < route->links->len; hop++) {
        Cycle start = sent + hop * route->network->spec->hop_cycles;
        resource_show(link_of(route, hop), start, start + route->word_cycles, WORD_BYTES);
    }
}

void route_send(Route *route, float word) {
    Fifo *fifo = route->fifo;
    Task *sender = fifo->sender;
    FifoSlot *slot = fifo_claim(fifo);
    route->sent_words++;
    task_wait_until(sender, CAUSE_SEND, route->next_send);
    route->next_send = sender->now + route->word_cycles;
    if (route->is_direct) {
        if (sender->engine->options.watcher)
            show_word(route, sender->now);
        fifo_deliver(fifo, slot, word, sender->now + route->latency);
        return;
    }
    task_take_turn(sender);
    MovingWord *moving = &route->words[slot - fifo->slots];
    *moving = (MovingWord){.route = route, .slot = slot, .value = word};
    take_link(&moving->event);
}

void route_close(Route *route) {
    int64_t words = route->sent_words;
    route->network->payload_bytes += words * WORD_BYTES;
    for (guint hop = 0; hop < route->links->len; hop++) {
        Wire *wire = route->links->pdata[hop];
        wire->routes--;
        if (route->is_direct && words) {
            Resource *link = wire->resource;
            link->busy_cycles += words * route->word_cycles;
            link->bytes += words * WORD_BYTES;
            link->free_at = route->next_send + hop * route->network->spec->hop_cycles;
        }
    }
}

void route_clear(Route *route) {
    g_clear_pointer(&route->links, g_ptr_array_unref);
    g_clear_pointer(&route->words, g_free);
}
