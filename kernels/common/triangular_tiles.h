// How large the steps of triangular_steps.h are, and how they are cut into tiles.
#pragma once

#include "kernels/common/triangular_steps.h"

// The most rows or columns across its pivots that a tile of a panel step has.
static inline int64_t steps_panel_length(StepSizes sizes) {
    return ts_larger(sizes.edge * sizes.edge / sizes.block, 1);
}

// The largest that fit a scratchpad, with a block of at most that size unless the user gives one.
StepSizes steps_sizes(ts_plan *plan, const StepsDef *def, int64_t block);
// The most rows or columns across its pivots that a PE has in a tile of a panel step.
int64_t steps_panel_share(const ts_machine *machine, const StepsDef *def, StepSizes sizes);
// Whether a mapping that takes `rival_cycles` is the better one, where a PE takes `panel_cycles`
// for such a share.
bool steps_lose_to(ts_plan *plan, const StepsDef *def, StepSizes sizes, double panel_cycles,
                   double rival_cycles);

// A region of each matrix, in even tiles.
typedef struct {
    ts_region region;
    int64_t down, across;
    bool is_lower; // tiles that lie above the diagonal are left out
} Tiles;

int64_t tiles_count(const Tiles *tiles);
ts_region tiles_at(const Tiles *tiles, int64_t number);

Tiles tiles_of_panel(const ts_machine *machine, const StepsDef *def, StepSizes sizes,
                     ts_span pivots);
Tiles tiles_of_update(const ts_machine *machine, const StepsDef *def, StepSizes sizes,
                      Update update);
// A PE's block of a tile, counted from the tile's corner.
ts_region tile_share(int64_t rows, int64_t columns, int64_t members, int64_t member);
