// The floor plan: where each piece of the machine is drawn, in units of about one PE.
#pragma once

#include "viz/recorder/history.h"
#include "viz/view/module/canvas.h"

// A link that leaves one edge of the grid and enters at another has two boxes.
typedef struct {
    Box boxes[2];
    int box_count; // 0 for a part that is not drawn
    Point way;     // in which a link or a channel points
} Footprint;

typedef struct {
    const History *history;
    bool is_flat;   // a cluster is drawn as just its one or two PEs
    bool has_stubs; // something is drawn in the margin round the grid
    double width, height;
    Box *nodes, *tiles, *scratchpads;
    bool *is_ddr_node;  // DDR is drawn in the node's place
    GArray *footprints; // of Footprint, by part
} Floor;

void floor_init(Floor *plan, const History *history);
void floor_clear(Floor *plan);
// Finds places for what has been added to the history.
void floor_update(Floor *plan);

// Only on a floor that is not flat.
Box floor_dma_thread(const Floor *plan, int cluster, int thread);

// Whether DDR is drawn in the tile's place.
static inline bool floor_hides(const Floor *plan, int tile) {
    return plan->is_ddr_node[tile / plan->history->pes_per_cluster];
}

static inline const Footprint *floor_footprint(const Floor *plan, guint part) {
    return &g_array_index(plan->footprints, Footprint, part);
}
