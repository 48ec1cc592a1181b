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

// ---- Sizes ----

static Grid choose_grid(ts_plan *plan, const ts_cluster_grid *chip, Extent granules) {
    Grid grid = matmul_best_grid(granules.rows, granules.columns, chip->count);
    if (chip->columns > 1 && chip->count > chip->columns)
        grid = (Grid){chip->count / chip->columns, chip->columns};
    // Where the user gives one side, the other makes way for it.
    grid.across = ts_smaller(grid.across, chip->count / ts_given_or(plan, "mapping.rows", 1));
    grid.across =
        ts_choose(plan, "mapping.columns", ts_larger(ts_smaller(grid.across, granules.columns), 1));
    grid.down = ts_smaller(ts_smaller(grid.down, granules.rows), chip->count / grid.across);
    grid.down = ts_choose(plan, "mapping.rows", ts_larger(grid.down, 1));
    if (grid.down * grid.across > chip->count)
        ts_refuse(plan, "mapping.rows",
                  "%" PRId64 " rows and %" PRId64 " columns need %" PRId64
                  " clusters, but there are %" PRId64,
                  grid.down, grid.across, grid.down * grid.across, chip->count);
    return grid;
}

// The grid loses the rows and columns that would have nothing to do.
static void cut_into_parts(ts_plan *plan, Layout *layout, const ts_cluster_grid *chip) {
    const Matmul *p = &layout->problem;
    int64_t granule = matmul_granule(plan);
    Grid grid =
        choose_grid(plan, chip, (Extent){ts_divide_up(p->m, granule), ts_divide_up(p->n, granule)});
    layout->part = (Extent){matmul_longest_part(p->m, grid.down, granule),
                            matmul_longest_part(p->n, grid.across, granule)};
    layout->grid =
        (Grid){ts_divide_up(p->m, layout->part.rows), ts_divide_up(p->n, layout->part.columns)};
    if (ts_tensor_is_resident(plan, "a"))
        layout->steps.held_terms[FACTOR_A] =
            matmul_longest_part(p->k, layout->grid.across, granule);
    if (ts_tensor_is_resident(plan, "b"))
        layout->steps.held_terms[FACTOR_B] = matmul_longest_part(p->k, layout->grid.down, granule);
}

static bool needs_sum_room(const Layout *layout) {
    const Matmul *p = &layout->problem;
    bool has_several_steps = matmul_step_from(&layout->steps, 0).count < p->k;
    return p->parts == 2 || (p->sum_type != p->output_type && has_several_steps);
}

// By an upper bound, with room to align each buffer.
static bool fits(ts_plan *plan, const Layout *layout) {
    enum { ALIGNMENT_WORDS = 128 };
    const ts_machine *machine = ts_machine_of(plan);
    const Matmul *p = &layout->problem;
    Extent block = layout->block;
    int64_t panels = layout->buffers * (block.rows + block.columns) * layout->steps.most_terms;
    int64_t words = ts_words_of(p->type, panels * p->parts) + ALIGNMENT_WORDS;
    int64_t results = block.rows * block.columns * p->parts;
    if (!layout->is_c_resident)
        words += ts_words_of(p->output_type, results);
    if (needs_sum_room(layout))
        words += ts_words_of(p->sum_type, results * p->parts);
    return words <= machine->scratchpad_words;
}

// The user's size if there is one, but no more than there is.
static int64_t choose_size(ts_plan *plan, const char *key, int64_t usual, int64_t whole,
                           int64_t multiple) {
    int64_t size = ts_choose(plan, key, usual);
    if (size % multiple)
        ts_refuse(plan, key,
                  "%s is %" PRId64 ", but block floating point needs a multiple of %" PRId64, key,
                  size, multiple);
    return ts_smaller(size, whole);
}

static int64_t halved(int64_t size, int64_t granule) {
    return ts_smaller(matmul_round_up(ts_divide_up(size, 2), granule), size);
}

// Halves the longest side until the block fits, or no side can be halved.
static void shrink_to_fit(ts_plan *plan, Layout *layout, int64_t granule) {
    static const char *const keys[] = {"mapping.block_m", "mapping.block_n", "mapping.block_k"};
    int64_t *sides[] = {&layout->block.rows, &layout->block.columns, &layout->steps.most_terms};
    for (int i = 0; i < TS_COUNT(sides); i++)
        *sides[i] = ts_given_or(plan, keys[i], *sides[i]);
    while (!fits(plan, layout)) {
        int64_t *longest = NULL;
        for (int i = 0; i < TS_COUNT(sides); i++)
            if (!ts_given_or(plan, keys[i], 0) && *sides[i] > granule &&
                (!longest || *sides[i] > *longest))
                longest = sides[i];
        if (!longest)
            return;
        *longest = halved(*longest, granule);
    }
}

static int64_t most_multipliers(const ts_machine *machine) {
    return ts_larger(machine->pes_per_cluster - FACTORS, 1);
}

static void cut_into_blocks(ts_plan *plan, Layout *layout) {
    // The first step's transfers are not hidden, and the last block's are not either.
    enum { STEPS = 8, MOST_TERMS = 256 };
    const Matmul *p = &layout->problem;
    int64_t granule = matmul_granule(plan), of_inputs = ts_block_of(p->type);
    int64_t of_both = ts_larger(of_inputs, ts_block_of(p->output_type));
    Extent part = layout->block = layout->part;
    layout->steps.most_terms =
        matmul_longest_part(ts_smaller(p->k, STEPS * MOST_TERMS), STEPS, granule);
    shrink_to_fit(plan, layout, granule);

    Extent *block = &layout->block;
    block->rows = choose_size(plan, "mapping.block_m", block->rows, part.rows, 1);
    block->columns = choose_size(plan, "mapping.block_n", block->columns, part.columns, of_both);
    layout->steps.most_terms =
        choose_size(plan, "mapping.block_k", layout->steps.most_terms, p->k, of_inputs);

    Grid pes =
        matmul_best_grid(ts_divide_up(block->rows, granule), ts_divide_up(block->columns, granule),
                         most_multipliers(ts_machine_of(plan)));
    layout->sub_block.rows = choose_size(
        plan, "mapping.sub_m", matmul_longest_part(block->rows, pes.down, granule), block->rows, 1);
    layout->sub_block.columns =
        choose_size(plan, "mapping.sub_n", matmul_longest_part(block->columns, pes.across, granule),
                    block->columns, of_both);
}

// Only such matrices are stored in tiles.
static bool is_plain(ts_plan *plan, const Matmul *p) {
    bool has_matrices =
        ts_tensor_shape(plan, "a").rank == 2 && ts_tensor_shape(plan, "b").rank == 2;
    return has_matrices && p->parts == 1 && !p->a.terms_are_rows && p->b.terms_are_rows;
}

// DDR holds the matrices in the matrix unit's own tiles, if those are long enough for its bursts
// and no transfer would cut one.
static int64_t ddr_tile_of(ts_plan *plan, const Layout *layout) {
    enum { LEAST_EDGE = 16 };
    const Matmul *p = &layout->problem;
    int64_t edge = matmul_granule(plan);
    const int64_t lengths[] = {
        p->m,
        p->n,
        p->k,
        layout->block.rows,
        layout->block.columns,
        layout->steps.most_terms,
        layout->sub_block.rows,
        layout->sub_block.columns,
    };
    for (int i = 0; i < TS_COUNT(lengths); i++)
        if (lengths[i] % edge)
            return 0;
    return ts_machine_of(plan)->matrix_rows >= LEAST_EDGE && is_plain(plan, p) ? edge : 0;
}

static Layout layout_of(ts_plan *plan, const ts_cluster_grid *chip) {
    Layout layout = {
        .problem = matmul_of(plan),
        .buffers = ts_integer(plan, "mapping.buffers"),
        .is_c_resident = ts_tensor_is_resident(plan, "c"),
    };
    if (layout.problem.batch > 1)
        ts_refuse(plan, "mapping.schedule",
                  "the multicast schedule makes one product, but problem.batch is %" PRId64
                  " (use schedule: panels)",
                  layout.problem.batch);
    layout.steps.terms = layout.problem.k;
    cut_into_parts(plan, &layout, chip);
    cut_into_blocks(plan, &layout);
    layout.ddr_tile = ddr_tile_of(plan, &layout);
    return layout;
}

Steps matmul_multicast_steps(ts_plan *plan) {
    ts_cluster_grid chip = ts_cluster_grid_of(plan);
    return layout_of(plan, &chip).steps;
}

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
    if (!is_plain(plan, &layout->problem))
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
    if (needs_sum_room(layout))
        cell->sums = ts_local_new_of(plan, owner, "sums", p->sum_type, results * p->parts);
}

// Returns the first. The writer is NULL if that is to move both factors too.
static ts_task *add_multipliers(ts_plan *plan, Cell *cell, int64_t cluster, ts_task *writer) {
    const Layout *layout = cell->layout;
    int64_t sub_blocks = multicast_sub_blocks(layout->block, layout->sub_block);
    cell->multipliers = ts_smaller(most_multipliers(ts_machine_of(plan)), sub_blocks);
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

void matmul_plan_multicast(ts_plan *plan) {
    ts_cluster_grid chip = ts_cluster_grid_of(plan);
    Layout *layout = ts_host_memory(plan, 1, sizeof *layout);
    *layout = layout_of(plan, &chip);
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
