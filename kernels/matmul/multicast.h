// What the plan and the tasks of the multicast schedule have in common. multicast.c has the
// picture.
#pragma once

#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"

typedef enum { FACTOR_A, FACTOR_B, FACTORS } Factor;

enum { MULTICAST_MAX_BUFFERS = 2 };

typedef struct {
    Matmul problem;
    Grid full_grid, grid;          // as the keys have it, and without its idle rows and columns
    Extent part, block, sub_block; // of c: a cluster's, what it sums at once, and a PE's share
    Steps steps;
    int64_t buffers;
    int64_t ddr_tile; // the edge of the tiles in which DDR holds the matrices, or 0
    bool is_c_resident;
    double cycles;      // an estimate; infinite if it does not fit
    struct Cell *cells; // row by row
} Layout;

// What the mover of one factor waits for, and what it tells the first multiplier of its cluster.
typedef struct {
    ts_semaphore *freed;    // one of its own rooms is free again
    ts_semaphore *has_room; // so is one of another cluster, to which it is about to send
    ts_semaphore *arrived;  // another cluster has sent it a panel
    ts_semaphore *filled;   // the multiplier's: that panel can be used
} Signals;

// A cluster.
typedef struct Cell {
    const Layout *layout;
    int64_t row, column;
    ts_buffer *rooms[FACTORS][MULTICAST_MAX_BUFFERS];
    ts_buffer *result; // of a block, unless c is resident
    ts_buffer *sums;   // of a block, unless the result holds them
    Signals signals[FACTORS];
    int64_t multipliers;
    ts_barrier *team;    // of those, or NULL for one
    ts_semaphore **done; // the writer's: each of them has finished a sub-block
    // Room for each mover's lists.
    ts_view *targets[FACTORS];
    ts_semaphore **flags[FACTORS];
} Cell;

// What one PE does. The mover of b also writes c.
typedef struct {
    const Cell *cell;
    bool moves[FACTORS];
    int64_t multiplier; // its rank among them, or -1
} Roles;

// With the sizes that the user gave. It leaves the keys as they are.
Layout matmul_multicast_layout(ts_plan *plan);
void matmul_plan_multicast(ts_plan *plan, const Layout *chosen);
void matmul_run_roles(ts_task *task, const void *roles);

static inline int64_t multicast_sub_blocks(Extent block, Extent sub_block) {
    return ts_divide_up(block.rows, sub_block.rows) *
           ts_divide_up(block.columns, sub_block.columns);
}

static inline int64_t multicast_most_multipliers(const ts_machine *machine) {
    return ts_larger(machine->pes_per_cluster - FACTORS, 1);
}

static inline bool multicast_needs_sum_room(const Layout *layout) {
    const Matmul *p = &layout->problem;
    bool has_several_steps = matmul_step_from(&layout->steps, 0).count < p->k;
    return p->parts == 2 || (p->sum_type != p->output_type && has_several_steps);
}

// Only such matrices are stored in tiles.
static inline bool multicast_has_plain_factors(ts_plan *plan, const Matmul *p) {
    bool has_matrices =
        ts_tensor_shape(plan, "a").rank == 2 && ts_tensor_shape(plan, "b").rank == 2;
    return has_matrices && matmul_is_plain(p);
}

// Whether any matrix is stored in tiles, in DDR or in the scratchpads.
static inline bool multicast_stores_tiles(const Layout *layout) {
    const int64_t *held_terms = layout->steps.held_terms;
    return layout->ddr_tile || layout->is_c_resident || held_terms[FACTOR_A] ||
           held_terms[FACTOR_B];
}
