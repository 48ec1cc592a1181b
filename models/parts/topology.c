#include "models/parts/topology.h"

#include "sim/random.h"

#include <stdlib.h>

typedef struct {
    int size, stride; // in nodes
} Axis;

static Axis axis_of(const NocSpec *noc, int dimension) {
    int nodes = topology_nodes(noc);
    int columns = noc->topology == TOPOLOGY_RING ? nodes : (int)noc->columns;
    return dimension ? (Axis){nodes / columns, columns} : (Axis){columns, 1};
}

static int position_on(Axis axis, int node) {
    return node / axis.stride % axis.size;
}

static Leg leg_along(const NocSpec *noc, int dimension, int way, int from, int to,
                     uint64_t *random) {
    Axis axis = axis_of(noc, dimension);
    int ahead = position_on(axis, to) - position_on(axis, from), hops = abs(ahead);
    bool wraps = false;
    if (topology_has_rings(noc) && hops) {
        if (way)
            wraps = way * ahead < 0;
        else if (2 * hops != axis.size)
            wraps = 2 * hops > axis.size;
        else // On a ring of two, the ways are one link.
            wraps = random && hops > 1 ? random_next(random) & 1 : ahead < 0;
    }
    return (Leg){(uint16_t)(wraps ? axis.size - hops : hops),
                 (uint8_t)(2 * dimension + ((ahead < 0) != wraps))};
}

Path topology_path(const NocSpec *noc, int network, int from, int to, uint64_t *random) {
    const Routing *routing = &noc->routings[network];
    Path path = {.legs[0].hops = from != to};
    for (int i = 0; noc->topology != TOPOLOGY_CROSSBAR && i < 2; i++)
        path.legs[i] = leg_along(noc, routing->dimensions[i], routing->ways[i], from, to, random);
    return path;
}

Hop topology_step(const NocSpec *noc, int at, int direction) {
    Axis axis = axis_of(noc, direction / 2);
    int here = position_on(axis, at), stepped = here + (direction % 2 ? -1 : 1);
    int wrapped = (stepped + axis.size) % axis.size;
    return (Hop){.link = at * LINKS_PER_NODE + direction,
                 .next = at + (wrapped - here) * axis.stride,
                 .wraps = wrapped != stepped};
}

Hop topology_hop(const NocSpec *noc, int at, int target) {
    if (noc->topology == TOPOLOGY_CROSSBAR)
        return (Hop){.link = target * LINKS_PER_NODE, .next = target};
    Path path = topology_path(noc, 0, at, target, NULL);
    return topology_step(noc, at, path.legs[!path.legs[0].hops].direction);
}

int topology_distance(const NocSpec *noc, int from, int to) {
    Path path = topology_path(noc, 0, from, to, NULL);
    return path.legs[0].hops + path.legs[1].hops;
}
