#include "models/parts/static_network.h"

#include "models/machine/edge.h"
#include "models/parts/topology.h"
#include "sim/arithmetic.h"

// On a route that shares links with others, so that it must queue for each in its turn.
typedef struct {
    const int32_t *link, *last_link;
    Fifo *fifo;
    int32_t slot; // in the fifo
    float value;
} MovingWord;

// The words that reach their next links in one cycle, in the order in which they take them. On a
// large array there are thousands, which the host goes through far faster than as many events.
typedef struct {
    Event event;
    StaticNetwork *network;
    Cycle cycle;
    MovingWord *words;
    size_t count, capacity;
} Arrivals;

struct StaticNetwork {
    Engine *engine;
    const NocSpec *spec;
    // By number. A word on a shared route passes many links, and the host's cache can hold these
    // times, but not the resources. Those are brought up to date when a route closes.
    Resource **links; // NULL until a route uses it
    Cycle *free_at;
    int32_t word_cycles; // for which a word holds a link
    int64_t payload_bytes;
    GHashTable *arrivals; // by cycle
    Arrivals *latest;     // that a word has joined, or NULL
    GPtrArray *spare_arrivals;
    GArray *hops; // of the route that is being laid
};

static void arrivals_free(void *arrivals) {
    g_free(((Arrivals *)arrivals)->words);
    g_free(arrivals);
}

StaticNetwork *static_network_new(Engine *engine, const NocSpec *spec) {
    StaticNetwork *network = g_new(StaticNetwork, 1);
    int64_t nodes = topology_nodes(spec) + edge_port_count(spec);
    size_t count = (size_t)(nodes * LINKS_PER_NODE * spec->static_networks);
    *network = (StaticNetwork){
        .engine = engine,
        .spec = spec,
        .word_cycles = (int32_t)divide_up(WORD_BYTES, spec->link_bytes),
        .links = g_new0(Resource *, count),
        .free_at = g_new0(Cycle, count),
        .arrivals = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, arrivals_free),
        .spare_arrivals = g_ptr_array_new_with_free_func(arrivals_free),
        .hops = g_array_new(false, false, sizeof(Hop)),
    };
    return network;
}

void static_network_free(StaticNetwork *network) {
    g_hash_table_unref(network->arrivals);
    g_ptr_array_unref(network->spare_arrivals);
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
    route->is_direct = true;
    for (int hop = 0; hop < route->hops && route->is_direct; hop++)
        route->is_direct = link_of(route, hop)->routes == 1;
    Fifo *fifo = route->fifo = (route->is_direct ? fifo_new : fifo_new_growing)(
        ends, route->hops * spec->hop_cycles, arena);
    fifo->send_cycles = route->network->word_cycles;
    fifo->extra_cycles = (int32_t)(fifo->send_cycles - 1 + 2 * spec->endpoint_cycles);
    return fifo;
}

static void arrive(Event *event);

static Arrivals *arrivals_at(StaticNetwork *network, Cycle cycle) {
    Arrivals *arrivals = g_hash_table_lookup(network->arrivals, &cycle);
    if (arrivals)
        return arrivals;
    GPtrArray *spare = network->spare_arrivals;
    arrivals = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : g_new0(Arrivals, 1);
    arrivals->network = network;
    arrivals->cycle = cycle;
    arrivals->count = 0;
    g_hash_table_insert(network->arrivals, &arrivals->cycle, arrivals);
    engine_schedule(network->engine, &arrivals->event, cycle, arrive);
    return arrivals;
}

static inline void send_on(StaticNetwork *network, MovingWord word, Cycle cycle) {
    if (!network->latest || network->latest->cycle != cycle)
        network->latest = arrivals_at(network, cycle);
    Arrivals *arrivals = network->latest;
    if (arrivals->count == arrivals->capacity) {
        arrivals->capacity = 2 * arrivals->capacity + 4;
        arrivals->words = g_renew(MovingWord, arrivals->words, arrivals->capacity);
    }
    arrivals->words[arrivals->count++] = word;
}

static inline void take_link(StaticNetwork *network, MovingWord word) {
    const Engine *engine = network->engine;
    Cycle start = MAX(network->free_at[*word.link], engine_now(engine));
    network->free_at[*word.link] = start + network->word_cycles;
    if (G_UNLIKELY(engine->options.watcher))
        resource_show(network->links[*word.link], start, start + network->word_cycles, WORD_BYTES);
    Cycle across = start + network->spec->hop_cycles;
    if (word.link++ == word.last_link)
        fifo_deliver(word.fifo, &word.fifo->ends->slots[word.slot], word.value,
                     across + word.fifo->extra_cycles);
    else
        send_on(network, word, across);
}

static void arrive(Event *event) {
    enum { WORDS_AHEAD = 16 };
    Arrivals *arrivals = CONTAINER_OF(event, Arrivals, event);
    StaticNetwork *network = arrivals->network;
    for (size_t i = 0; i < arrivals->count; i++) {
        if (i + WORDS_AHEAD < arrivals->count)
            __builtin_prefetch(arrivals->words[i + WORDS_AHEAD].link);
        take_link(network, arrivals->words[i]);
    }
    g_hash_table_steal(network->arrivals, &arrivals->cycle);
    g_ptr_array_add(network->spare_arrivals, arrivals);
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
    MovingWord moving = {route->links, route->links + route->hops - 1, fifo,
                         (int32_t)(slot - fifo->ends->slots), word};
    take_link(route->network, moving);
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
