// What the plan and the tasks of the multicast schedule have in common. multicast.c has the
// picture.
#pragma once

#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"

typedef enum { FACTOR_A, FACTOR_B, FACTORS } Factor;

enum { MULTICAST_MAX_BUFFERS = 2 };

typedef struct {
    Matmul problem;
    Grid grid;
    Extent part, block, sub_block; // of c: a cluster's, what it sums at once, and a PE's share
    Steps steps;
    int64_t buffers;
    int64_t ddr_tile; // the edge of the tiles in which DDR holds the matrices, or 0
    bool is_c_resident;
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

void matmul_run_roles(ts_task *task, const void *roles);

static inline int64_t multicast_sub_blocks(Extent block, Extent sub_block) {
    return ts_divide_up(block.rows, sub_block.rows) *
           ts_divide_up(block.columns, sub_block.columns);
}
