#include "models/parts/static_network.h"

#include "models/machine/edge.h"
#include "models/parts/topology.h"
#include "sim/arithmetic.h"

struct StaticNetwork {
    Engine *engine;
    const NocSpec *spec;
    // By number. A word on a shared route passes many links, and the host's cache can hold these
    // times, but not the resources. Those are brought up to date when a route closes.
    Resource **links; // NULL until a route uses it
    Cycle *free_at;
    int64_t payload_bytes;
    Arena words;  // all that have been made, and
    Event *spare; // those that are not under way
    GArray *hops; // of the route that is being laid
};

// It carries what a hop needs, because its route is seldom in the host's cache.
typedef struct {
    Event event;
    StaticNetwork *network;
    const int32_t *link, *last_link;
    Fifo *fifo;
    FifoSlot *slot;
    float value;
    int cycles; // for which it holds a link
} MovingWord;

StaticNetwork *static_network_new(Engine *engine, const NocSpec *spec) {
    StaticNetwork *network = g_new(StaticNetwork, 1);
    int64_t nodes = topology_nodes(spec) + edge_port_count(spec);
    size_t count = (size_t)(nodes * LINKS_PER_NODE * spec->static_networks);
    *network = (StaticNetwork){engine, spec, g_new0(Resource *, count), g_new0(Cycle, count),
                               .hops = g_array_new(false, false, sizeof(Hop))};
    return network;
}

void static_network_free(StaticNetwork *network) {
    arena_clear(&network->words);
    g_array_unref(network->hops);
    g_free(network->links);
    g_free(network->free_at);
    g_free(network);
}

int64_t static_network_payload_bytes(const StaticNetwork *network) {
    return network->payload_bytes;
}

void static_network_snapshot(StaticNetwork *network, Snapshot *snapshot) {
    SNAPSHOT_COUNT(snapshot, &network->payload_bytes);
}

static int32_t link_number(const StaticNetwork *network, int plane, Hop hop) {
    return (int32_t)(hop.link * network->spec->static_networks + plane);
}

static Resource *link_of(const Route *route, int hop) {
    return route->network->links[route->links[hop]];
}

static int tile_at(const NocSpec *spec, int node) {
    return edge_is_port(spec, node) ? edge_port_at(spec, node).tile : node;
}

// A port has one link in and one out, both to its tile.
static void find_hops(const NocSpec *spec, int from, int to, GArray *hops) {
    g_array_set_size(hops, 0);
    if (from != to && edge_is_port(spec, from))
        g_array_append_val(hops,
                           ((Hop){.link = from * LINKS_PER_NODE, .next = tile_at(spec, from)}));
    topology_add_hops(spec, tile_at(spec, from), tile_at(spec, to), hops);
    if (from != to && edge_is_port(spec, to))
        g_array_append_val(hops, ((Hop){.link = to * LINKS_PER_NODE + 1, .next = to}));
}

static int quietest_plane(const StaticNetwork *network, const GArray *hops) {
    int best = 0, fewest = INT_MAX;
    int64_t planes = network->spec->static_networks;
    for (int plane = 0; plane < planes && planes > 1 && fewest > 0; plane++) {
        int met = 0;
        for (guint i = 0; i < hops->len; i++) {
            const Resource *link =
                network->links[link_number(network, plane, g_array_index(hops, Hop, i))];
            met += link ? link->routes : 0;
        }
        if (met < fewest) {
            fewest = met;
            best = plane;
        }
    }
    return best;
}

void route_lay(Route *route, StaticNetwork *network, Arena *arena, int from, int to) {
    GArray *hops = network->hops;
    find_hops(network->spec, from, to, hops);
    *route = (Route){.network = network, .hops = (int)hops->len};
    route->links = arena_take(arena, hops->len * sizeof *route->links);
    int plane = quietest_plane(network, hops);
    for (int i = 0, at = from; i < route->hops; i++) {
        Hop hop = g_array_index(hops, Hop, i);
        route->links[i] = link_number(network, plane, hop);
        Resource **link = &network->links[route->links[i]];
        if (!*link)
            *link = resource_new(network->engine, "link", at, hop.next,
                                 plane ? "link%d>%d.%d" : "link%d>%d", at, hop.next, plane);
        (*link)->routes++;
        at = hop.next;
    }
}

int64_t route_room(const Route *route) {
    return route->hops * route->network->spec->buffer_flits;
}

Fifo *route_open(Route *route, FifoEnds *ends, Arena *arena) {
    const NocSpec *spec = route->network->spec;
    Fifo *fifo = route->fifo = fifo_new(ends, route->hops * spec->hop_cycles, arena);
    fifo->send_cycles = (int32_t)divide_up(WORD_BYTES, spec->link_bytes);
    fifo->extra_cycles = (int32_t)(fifo->send_cycles - 1 + 2 * spec->endpoint_cycles);
    route->is_direct = true;
    for (int hop = 0; hop < route->hops && route->is_direct; hop++)
        route->is_direct = link_of(route, hop)->routes == 1;
    return fifo;
}

static MovingWord *spare_word(StaticNetwork *network) {
    Event *spare = network->spare;
    if (spare) {
        network->spare = spare->next;
        return CONTAINER_OF(spare, MovingWord, event);
    }
    return arena_take(&network->words, sizeof(MovingWord));
}

static void take_link(Event *event) {
    MovingWord *word = CONTAINER_OF(event, MovingWord, event);
    StaticNetwork *network = word->network;
    Engine *engine = network->engine;
    Cycle start = MAX(network->free_at[*word->link], engine_now(engine));
    network->free_at[*word->link] = start + word->cycles;
    if (G_UNLIKELY(engine->options.watcher))
        resource_show(network->links[*word->link], start, start + word->cycles, WORD_BYTES);
    Cycle across = start + network->spec->hop_cycles;
    if (word->link++ != word->last_link) {
        engine_schedule(engine, event, across, take_link);
        return;
    }
    fifo_deliver(word->fifo, word->slot, word->value, across + word->fifo->extra_cycles);
    event->next = network->spare;
    network->spare = event;
}

static void show_word(const Route *route, Cycle sent) {
    for (int hop = 0; hop < route->hops; hop++) {
        Cycle start = sent + hop * route->network->spec->hop_cycles;
        resource_show(link_of(route, hop), start, start + route->fifo->send_cycles, WORD_BYTES);
    }
}

void route_send(Route *route, float word) {
    Fifo *fifo = route->fifo;
    Task *sender = fifo->ends->sender;
    FifoSlot *slot = fifo_claim(fifo);
    route->sent_words++;
    task_wait_until(sender, CAUSE_SEND, fifo->next_send);
    fifo->next_send = sender->now + fifo->send_cycles;
    if (route->is_direct) {
        if (sender->engine->options.watcher)
            show_word(route, sender->now);
        fifo_deliver(fifo, slot, word, sender->now + fifo_latency(fifo));
        return;
    }
    task_take_turn(sender);
    MovingWord *moving = spare_word(route->network);
    *moving = (MovingWord){.network = route->network,
                           .link = route->links,
                           .last_link = route->links + route->hops - 1,
                           .fifo = fifo,
                           .slot = slot,
                           .value = word,
                           .cycles = fifo->send_cycles};
    take_link(&moving->event);
}

void route_close(Route *route) {
    StaticNetwork *network = route->network;
    int64_t words = route->sent_words;
    network->payload_bytes += words * WORD_BYTES;
    for (int hop = 0; hop < route->hops; hop++) {
        Resource *link = link_of(route, hop);
        Cycle *free_at = &network->free_at[route->links[hop]];
        if (route->is_direct && words)
            *free_at = route->fifo->next_send + hop * network->spec->hop_cycles;
        link->free_at = *free_at;
        link->routes--;
        resource_count(link, words * route->fifo->send_cycles, words * WORD_BYTES);
    }
}
