// Ports on the edge of a static mesh, where DRAM streams words in and out with no tile's help. They
// are numbered on from the tiles: along the north side, then the west, the south and the east.
#pragma once

#include "models/machine/machine.h"

typedef struct {
    int64_t x, y; // just outside the grid
    int tile;     // that it is wired to
} EdgePort;

static inline int64_t edge_port_count(const NocSpec *noc) {
    return noc->edge_ports ? 2 * (noc->columns + noc->rows) : 0;
}

// Whether a task's cluster, or an end of a link, is a port.
static inline bool edge_is_port(const NocSpec *noc, int64_t node) {
    return node >= noc->columns * noc->rows;
}

static inline EdgePort edge_port_at(const NocSpec *noc, int64_t node) {
    int64_t index = node - noc->columns * noc->rows, half = noc->columns + noc->rows;
    bool is_far = index >= half, is_beside = index % half >= noc->columns;
    int64_t along = index % half - (is_beside ? noc->columns : 0);
    int64_t across = !is_far ? -1 : is_beside ? noc->columns : noc->rows;
    int64_t x = is_beside ? across : along, y = is_beside ? along : across;
    return (EdgePort){
        x, y, (int)(CLAMP(y, 0, noc->rows - 1) * noc->columns + CLAMP(x, 0, noc->columns - 1))};
}

// The port that the node is, or else the first that is wired to it, or else -1.
static inline int edge_port_near(const NocSpec *noc, int node) {
    for (int64_t i = 0, first = noc->columns * noc->rows; i < edge_port_count(noc); i++)
        if (edge_is_port(noc, node) || edge_port_at(noc, first + i).tile == node)
            return edge_is_port(noc, node) ? node : (int)(first + i);
    return -1;
}
