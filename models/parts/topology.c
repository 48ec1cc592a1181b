#include "models/parts/topology.h"

Hop topology_hop(const NocSpec *noc, int at, int target) {
    if (noc->topology == TOPOLOGY_CROSSBAR)
        return (Hop){.link = target * LINKS_PER_NODE, .next = target};
    int columns = noc->topology == TOPOLOGY_RING ? topology_nodes(noc) : (int)noc->columns;
    int dimension = at % columns == target % columns;
    int size = dimension ? (int)noc->rows : columns, unit = dimension ? columns : 1;
    int here = at / unit % size, there = target / unit % size;
    bool forward =
        noc->topology == TOPOLOGY_MESH ? there > here : (there - here + size) % size * 2 <= size;
    int stepped = here + (forward ? 1 : -1), wrapped = (stepped + size) % size;
    return (Hop){
        .link = at * LINKS_PER_NODE + 2 * dimension + !forward,
        .next = at + (wrapped - here) * unit,
        .dimension = dimension,
        .wraps = wrapped != stepped,
    };
}

int topology_distance(const NocSpec *noc, int from, int to) {
    int hops = 0;
    for (; from != to; hops++)
        from = topology_hop(noc, from, to).next;
    return hops;
}
