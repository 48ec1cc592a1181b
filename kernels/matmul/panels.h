// The schedule in which each cluster gets its own panels. panels.c runs it, and panel_cuts.c
// chooses its sizes.
#pragma once

#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"

// How the work is cut up.
typedef struct {
    int64_t teams, group, block, chunk; // the mapping's keys
    int64_t granule;
    Grid parts;     // of a lone product, one for each team; a batch's strips are dealt out instead
    int64_t layers; // of a team's PEs, each of which has its own products of a group
    Grid pes;       // of a layer
    double cycles;  // an estimate; infinite if it does not fit
} PanelCuts;

// With the sizes that the user gave. It leaves the keys as they are.
PanelCuts matmul_best_cuts(ts_plan *plan, const Matmul *p);

// The panels that a part of c of that size is cut into.
static inline Grid matmul_panels_in(const PanelCuts *cuts, int64_t rows, int64_t columns) {
    return (Grid){ts_divide_up(rows, cuts->pes.down * cuts->block),
                  ts_divide_up(columns, cuts->pes.across * cuts->block)};
}

void matmul_plan_panels(ts_plan *plan, const PanelCuts *cuts);
// Whatever the plan's own schedule is. `unused_keys` is as in ts_fusion.
void matmul_offer_fusion(ts_plan *plan, int64_t chunk, const char *const *unused_keys);
