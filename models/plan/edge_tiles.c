// Where memory tiles should be on a mesh with edge ports.
#include "models/include/driver.h"
#include "models/machine/edge.h"
#include "models/plan/plan.h"

ts_edge_tiles ts_edge_tiles_of(ts_plan *plan) {
    const Machine *machine = machine_for_estimates(plan->machine);
    int64_t all = plan->share.clusters, channels = machine->ddr.channels;
    ts_edge_tiles edge = {.channel_bytes = machine->ddr.bytes_per_cycle};
    if (!machine->noc.edge_ports || !all || !channels)
        return edge;

    // The turn of a tile that is not on the edge is 0.
    int64_t *turns = ts_host_memory(plan, all, sizeof *turns);
    int64_t *users = ts_host_memory(plan, channels, sizeof *users);
    int64_t last_turn = 0;
    for (int64_t i = 0; i < all; i++) {
        int port = edge_port_near(&machine->noc, plan->first_cluster + (int)i);
        turns[i] = port < 0 ? 0 : ++users[port % channels];
        last_turn = MAX(last_turn, turns[i]);
    }
    edge.clusters = ts_host_memory(plan, all, sizeof *edge.clusters);
    edge.turns = ts_host_memory(plan, all, sizeof *edge.turns);
    for (int64_t turn = 1; turn <= last_turn; turn++) {
        for (int64_t i = 0; i < all; i++) {
            if (turns[i] != turn)
                continue;
            edge.clusters[edge.count] = i;
            edge.turns[edge.count++] = turn;
        }
    }
    return edge;
}
