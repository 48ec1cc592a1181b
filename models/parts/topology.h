// Which link a message takes next: the shortest way, along x first and then along y.
#pragma once

#include "models/machine/machine.h"

// Nodes are numbered row by row. A ring goes through them in that order.
enum { LINKS_PER_NODE = 4 };

typedef struct {
    int link; // from 0 to nodes x LINKS_PER_NODE
    int next; // the node at its far end
    int dimension;
    bool wraps; // it joins the two ends of a ring
} Hop;

// `at` is not `target`. A crossbar has one link into each node, from anywhere.
Hop topology_hop(const NocSpec *noc, int at, int target);
int topology_distance(const NocSpec *noc, int from, int to);

static inline int topology_nodes(const NocSpec *noc) {
    return (int)(noc->columns * noc->rows);
}
