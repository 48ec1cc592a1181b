// What the PEs of the multicast schedule do. All go through the same blocks and steps, so that
// their signals pair up, even where a cluster's block lies past the edge of c.
#include "kernels/matmul/multicast.h"

#include "kernels/matmul/product.h"

typedef struct {
    ts_task *task;
    const Cell *cell;
    ts_region block; // of c
    ts_span terms;
    int64_t steps_done; // in all blocks
} Step;

static const Operand *operand_of(const Step *step, Factor factor) {
    const Matmul *p = &step->cell->layout->problem;
    return factor == FACTOR_A ? &p->a : &p->b;
}

// ---- Moving ----

static ts_patch panel_of(const Step *step, Factor factor) {
    const Operand *operand = operand_of(step, factor);
    ts_span lines = factor == FACTOR_A ? step->block.rows : step->block.columns;
    return matmul_crop(operand->whole, operand_region(operand, 0, lines, step->terms));
}

static ts_patch room_in(const Cell *cell, const Step *step, Factor factor) {
    ts_patch panel = panel_of(step, factor);
    ts_buffer *room = cell->rooms[factor][step->steps_done % cell->layout->buffers];
    return ts_dense(room, panel.rows, panel.columns, panel.parts);
}

// One row of tiles, tile after tile.
static ts_view tiles_of(ts_patch patch, int64_t first_row, int64_t edge) {
    ts_view tile = ts_patch_view(ts_crop(patch, (ts_span){first_row, edge}, (ts_span){0, edge}));
    return ts_repeat(tile, patch.columns / edge, edge);
}

// To or from DDR. It waits.
static void transfer(ts_task *task, const Layout *layout, ts_patch to, ts_patch from) {
    int64_t edge = layout->ddr_tile;
    if (!edge)
        ts_dma_start(task, ts_patch_view(to), ts_patch_view(from));
    for (int64_t row = 0; edge && row < from.rows; row += edge)
        ts_dma_start(task, tiles_of(to, row, edge), tiles_of(from, row, edge));
    ts_dma_fence(task);
}

// The clusters of the row along which a goes, or of the column down which b goes.
typedef struct {
    const Cell *first;
    int64_t count, stride;
} Line;

static Line line_of(const Cell *cell, Factor factor) {
    Grid grid = cell->layout->grid;
    return factor == FACTOR_A ? (Line){cell - cell->column, grid.across, 1}
                              : (Line){cell - cell->row * grid.across, grid.down, grid.across};
}

static const Cell *cell_of(Line line, int64_t index) {
    return line.first + index * line.stride;
}

// To every room of the line but the source. Each gets a flag after its panel, so the sender need
// not wait.
static void multicast(const Step *step, Factor factor, ts_patch source) {
    const Cell *cell = step->cell;
    Line line = line_of(cell, factor);
    int count = 0;
    for (int64_t i = 0; i < line.count; i++) {
        ts_patch room = room_in(cell_of(line, i), step, factor);
        if (room.buffer == source.buffer)
            continue;
        cell->targets[factor][count] = ts_patch_view(room);
        cell->flags[factor][count++] = cell_of(line, i)->signals[factor].arrived;
    }
    ts_semaphore_wait(step->task, cell->signals[factor].has_room, (int)line.count - 1);
    ts_dma_multicast(step->task, (ts_multicast){cell->targets[factor], count, ts_patch_view(source),
                                                .linked = true, .flags = cell->flags[factor]});
}

static void send_panel(const Step *step, Factor factor, ts_patch source) {
    const Cell *cell = step->cell;
    if (cell->layout->steps.held_terms[factor]) {
        multicast(step, factor, source);
        ts_semaphore_wait(step->task, cell->signals[factor].arrived, 1);
        ts_dma_fence(step->task);
        return;
    }
    // A lone room is still the source of the last multicast.
    if (cell->layout->buffers == 1)
        ts_dma_fence(step->task);
    transfer(step->task, cell->layout, room_in(cell, step, factor), source);
    multicast(step, factor, room_in(cell, step, factor));
}

static void receive_panel(const Step *step, Factor factor, const Cell *sender) {
    ts_semaphore_raise(step->task, sender->signals[factor].has_room);
    ts_semaphore_wait(step->task, step->cell->signals[factor].arrived, 1);
}

static void bring(const Step *step, Factor factor) {
    const Cell *cell = step->cell;
    const Layout *layout = cell->layout;
    ts_patch source = panel_of(step, factor);
    int64_t held_terms = layout->steps.held_terms[factor];
    const Cell *sender =
        cell_of(line_of(cell, factor), held_terms ? step->terms.first / held_terms : 0);
    bool is_empty = !source.rows || !source.columns;

    // The two factors take different networks, where there are two.
    ts_dma_use_network(step->task, factor == FACTOR_A);
    ts_semaphore_wait(step->task, cell->signals[factor].freed, step->steps_done >= layout->buffers);
    if (!is_empty && sender == cell)
        send_panel(step, factor, source);
    else if (!is_empty)
        receive_panel(step, factor, sender);
    ts_semaphore_raise(step->task, cell->signals[factor].filled);
}

// ---- Multiplying ----

static int64_t sub_block_count(const Step *step) {
    Extent block = {step->block.rows.count, step->block.columns.count};
    return multicast_sub_blocks(block, step->cell->layout->sub_block);
}

// Counted from the block's corner.
static ts_region sub_block_of(const Step *step, int64_t number) {
    Extent size = step->cell->layout->sub_block;
    int64_t across = ts_divide_up(step->block.columns.count, size.columns);
    return (ts_region){ts_piece(step->block.rows.count, size.rows, number / across),
                       ts_piece(step->block.columns.count, size.columns, number % across)};
}

// The block, in a room of the cell or, if there is none, in c itself.
static ts_patch block_in(const Step *step, ts_buffer *room) {
    ts_patch block = matmul_crop(step->cell->layout->problem.c, step->block);
    return room ? ts_dense(room, block.rows, block.columns, block.parts) : block;
}

static ts_patch lines_of(const Step *step, Factor factor, ts_span lines) {
    ts_patch panel = operand_by_lines(operand_of(step, factor), room_in(step->cell, step, factor));
    return ts_crop(panel, lines, (ts_span){0, step->terms.count});
}

static void multiply_sub_block(const Step *step, ts_region sub_block) {
    const Cell *cell = step->cell;
    const Matmul *p = &cell->layout->problem;
    ts_patch output = matmul_crop(block_in(step, cell->result), sub_block);
    matmul_add_terms(
        step->task, p,
        (BlockStep){
            .a = lines_of(step, FACTOR_A, sub_block.rows),
            .b = lines_of(step, FACTOR_B, sub_block.columns),
            .sums = cell->sums ? matmul_sums(p, cell->sums, step->block.columns.count, sub_block)
                               : output,
            .output = output,
            .is_first = step->terms.first == 0,
            .is_last = ts_end(step->terms) == p->k,
        });
}

static void wait_for_team(const Step *step) {
    if (step->cell->team)
        ts_barrier_wait(step->task, step->cell->team);
}

static void multiply(const Step *step, int64_t rank) {
    const Cell *cell = step->cell;
    for (Factor factor = 0; rank == 0 && factor < FACTORS; factor++)
        ts_semaphore_wait(step->task, cell->signals[factor].filled, 1);
    wait_for_team(step);

    bool is_last = ts_end(step->terms) == cell->layout->problem.k;
    for (int64_t i = rank; i < sub_block_count(step); i += cell->multipliers) {
        multiply_sub_block(step, sub_block_of(step, i));
        if (is_last && cell->result)
            ts_semaphore_raise(step->task, cell->done[rank]);
    }

    wait_for_team(step);
    for (Factor factor = 0; rank == 0 && factor < FACTORS; factor++)
        ts_semaphore_raise(step->task, cell->signals[factor].freed);
}

// ---- Writing ----

// Clusters right of the middle, but for the top ones, take the second network to spread the load.
static void write_block(const Step *step) {
    const Cell *cell = step->cell;
    const Layout *layout = cell->layout;
    ts_dma_use_network(step->task, cell->row > 0 && cell->column > layout->grid.across / 2);
    for (int64_t i = 0; i < sub_block_count(step); i++) {
        ts_region sub_block = sub_block_of(step, i);
        ts_semaphore_wait(step->task, cell->done[i % cell->multipliers], 1);
        transfer(step->task, layout, matmul_crop(block_in(step, NULL), sub_block),
                 matmul_crop(block_in(step, cell->result), sub_block));
    }
}

static void make_block(Step *step, const Roles *roles) {
    const Layout *layout = step->cell->layout;
    for (int64_t first = 0; first < layout->problem.k; first = ts_end(step->terms)) {
        step->terms = matmul_step_from(&layout->steps, first);
        for (Factor factor = 0; factor < FACTORS; factor++)
            if (roles->moves[factor])
                bring(step, factor);
        if (roles->multiplier >= 0)
            multiply(step, roles->multiplier);
        step->steps_done++;
    }
    // The next block's b waits for this, so nothing is multiplied into the room meanwhile.
    if (roles->moves[FACTOR_B] && !layout->is_c_resident)
        write_block(step);
}

void matmul_run_roles(ts_task *task, const void *roles) {
    Step step = {task, .cell = ((const Roles *)roles)->cell};
    const Layout *layout = step.cell->layout;
    Extent part = layout->part, block = layout->block;
    ts_span rows = ts_piece(layout->problem.m, part.rows, step.cell->row);
    ts_span columns = ts_piece(layout->problem.n, part.columns, step.cell->column);
    for (int64_t down = 0; down * block.rows < part.rows; down++) {
        for (int64_t across = 0; across * block.columns < part.columns; across++) {
            step.block.rows = ts_within(rows, ts_piece(rows.count, block.rows, down));
            step.block.columns = ts_within(columns, ts_piece(columns.count, block.columns, across));
            make_block(&step, roles);
        }
    }
}
