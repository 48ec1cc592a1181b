// The multiply that multicasts its panels, as tt-metal's does. A grid of clusters has a part of c
// each, which it makes block by block, in steps along k. In a step, one cluster of each row
// multicasts a panel of a along the row, and one of each column a panel of b down the column.
//
//              b         b
//              v         v
//      a > [ 0, 0 ] > [ 0, 1 ]
//              v         v
//      a > [ 1, 0 ] > [ 1, 1 ]
//
// The sender is the first of its line, which reads the panel from DDR. If the factor is resident,
// it is the one that holds the panel. In a cluster, one PE moves a, one moves b and writes c, and
// the others multiply. With fewer than three, they share those roles.
#include "kernels/matmul/multicast.h"

#include "models/include/driver.h"

#include <inttypes.h>

// ---- Places ----

// The rows and columns are the chip's own, where it has enough of both.
static int64_t cluster_of(const ts_cluster_grid *chip, Grid grid, int64_t row, int64_t column) {
    bool lies_flat = grid.across <= chip->columns && grid.down * chip->columns <= chip->count;
    return chip->clusters[row * (lies_flat ? chip->columns : grid.across) + column];
}

// A resident matrix is in parts, of which each cluster of the grid has the one in its own place.
static void store(ts_plan *plan, const Layout *layout, const ts_cluster_grid *chip,
                  const char *name, Extent part) {
    if (!ts_tensor_is_resident(plan, name)) {
        if (layout->ddr_tile)
            ts_store_in_tiles(plan, name, layout->ddr_tile, layout->ddr_tile, NULL);
        return;
    }
    if (!multicast_has_plain_factors(plan, &layout->problem))
        ts_refuse(plan, "mapping.schedule",
                  "the multicast schedule keeps %s in scratchpad only for a real product of two "
                  "matrices, with no op_a or op_b (use schedule: panels)",
                  name);
    int64_t down = ts_divide_up(ts_tensor_axis(plan, name, 1), part.rows);
    int64_t across = ts_divide_up(ts_tensor_axis(plan, name, 0), part.columns);
    int64_t *clusters = ts_host_memory(plan, down * across, sizeof *clusters);
    for (int64_t i = 0; i < down * across; i++)
        clusters[i] = cluster_of(chip, layout->grid, i / across, i % across);
    ts_store_in_tiles(plan, name, part.rows, part.columns, clusters);
}

// ---- Tasks ----

static ts_task *pe_new(ts_plan *plan, int64_t cluster, Roles roles, const char *name) {
    Roles *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = roles;
    ts_task_def def = {matmul_run_roles, kept, roles.multiplier < 0 ? TS_MEMORY : TS_COMPUTE,
                       .place = ts_in_cluster(cluster)};
    const Cell *cell = roles.cell;
    if (roles.multiplier < 0)
        return ts_task_new(plan, def, "%s_%" PRId64 "_%" PRId64, name, cell->row, cell->column);
    return ts_task_new(plan, def, "%s_%" PRId64 "_%" PRId64 "_%" PRId64, name, cell->row,
                       cell->column, roles.multiplier);
}

static void add_rooms(ts_plan *plan, Cell *cell, ts_task *owner) {
    const Layout *layout = cell->layout;
    const Matmul *p = &layout->problem;
    Extent block = layout->block;
    int64_t line = layout->steps.most_terms * p->parts,
            results = block.rows * block.columns * p->parts;
    for (int64_t i = 0; i < layout->buffers; i++) {
        cell->rooms[FACTOR_A][i] =
            ts_local_new_of(plan, owner, "a panel", p->type, block.rows * line);
        cell->rooms[FACTOR_B][i] =
            ts_local_new_of(plan, owner, "b panel", p->type, block.columns * line);
    }
    if (!layout->is_c_resident)
        cell->result = ts_local_new_of(plan, owner, "c block", p->output_type, results);
    if (multicast_needs_sum_room(layout))
        cell->sums = ts_local_new_of(plan, owner, "sums", p->sum_type, results * p->parts);
}

// Returns the first. The writer is NULL if that is to move both factors too.
static ts_task *add_multipliers(ts_plan *plan, Cell *cell, int64_t cluster, ts_task *writer) {
    const Layout *layout = cell->layout;
    int64_t sub_blocks = multicast_sub_blocks(layout->block, layout->sub_block);
    cell->multipliers = ts_smaller(multicast_most_multipliers(ts_machine_of(plan)), sub_blocks);
    cell->team = cell->multipliers > 1 ? ts_barrier_new(plan, "step") : NULL;
    cell->done = ts_host_memory(plan, cell->multipliers, sizeof(ts_semaphore *));
    ts_task *first = NULL;
    for (int64_t rank = 0; rank < cell->multipliers; rank++) {
        ts_task *task = pe_new(plan, cluster, (Roles){cell, {!writer, !writer}, rank}, "worker");
        first = first ? first : task;
        if (cell->team)
            ts_barrier_join(cell->team, task);
        cell->done[rank] = ts_semaphore_new(plan, "done", writer ? writer : task);
    }
    return first;
}

static void plan_cell(ts_plan *plan, Cell *cell, int64_t cluster) {
    int64_t pes = ts_machine_of(plan)->pes_per_cluster;
    ts_task *movers[FACTORS] = {NULL};
    if (pes > FACTORS) {
        movers[FACTOR_A] = pe_new(plan, cluster, (Roles){cell, {true, false}, -1}, "mover_a");
        movers[FACTOR_B] = pe_new(plan, cluster, (Roles){cell, {false, true}, -1}, "mover_b");
    } else if (pes > 1) {
        movers[FACTOR_A] = movers[FACTOR_B] =
            pe_new(plan, cluster, (Roles){cell, {true, true}, -1}, "mover");
    }
    ts_task *first = add_multipliers(plan, cell, cluster, movers[FACTOR_B]);
    for (Factor factor = 0; factor < FACTORS; factor++) {
        ts_task *mover = movers[factor] ? movers[factor] : first;
        cell->signals[factor] = (Signals){
            .freed = ts_semaphore_new(plan, "freed", mover),
            .has_room = ts_semaphore_new(plan, "has room", mover),
            .arrived = ts_semaphore_new(plan, "arrived", mover),
            .filled = ts_semaphore_new(plan, "filled", first),
        };
        int64_t line = factor == FACTOR_A ? cell->layout->grid.across : cell->layout->grid.down;
        cell->targets[factor] = ts_host_memory(plan, line, sizeof(ts_view));
        cell->flags[factor] = ts_host_memory(plan, line, sizeof(ts_semaphore *));
    }
    add_rooms(plan, cell, first);
}

static void choose_keys(ts_plan *plan, const Layout *layout) {
    ts_choose(plan, "mapping.rows", layout->full_grid.down);
    ts_choose(plan, "mapping.columns", layout->full_grid.across);
    ts_choose(plan, "mapping.block_m", layout->block.rows);
    ts_choose(plan, "mapping.block_n", layout->block.columns);
    ts_choose(plan, "mapping.block_k", layout->steps.most_terms);
    ts_choose(plan, "mapping.sub_m", layout->sub_block.rows);
    ts_choose(plan, "mapping.sub_n", layout->sub_block.columns);
}

void matmul_plan_multicast(ts_plan *plan, const Layout *chosen) {
    ts_cluster_grid chip = ts_cluster_grid_of(plan);
    Layout *layout = ts_host_memory(plan, 1, sizeof *layout);
    *layout = *chosen;
    choose_keys(plan, layout);
    const int64_t *held_terms = layout->steps.held_terms;
    store(plan, layout, &chip, "a", (Extent){layout->part.rows, held_terms[FACTOR_A]});
    store(plan, layout, &chip, "b", (Extent){held_terms[FACTOR_B], layout->part.columns});
    store(plan, layout, &chip, "c", layout->part);

    Grid grid = layout->grid;
    layout->cells = ts_host_memory(plan, grid.down * grid.across, sizeof *layout->cells);
    for (int64_t i = 0; i < grid.down * grid.across; i++) {
        Cell *cell = &layout->cells[i];
        *cell = (Cell){layout, i / grid.across, .column = i % grid.across};
        plan_cell(plan, cell, cluster_of(&chip, grid, cell->row, cell->column));
    }
}
