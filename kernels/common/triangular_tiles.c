#include "kernels/common/triangular_tiles.h"

#include "kernels/common/loop_estimate.h"

#include <math.h>

static ts_region tile_in_grid(const Tiles *tiles, int64_t row, int64_t column) {
    ts_region all = tiles->region;
    return (ts_region){ts_within(all.rows, ts_share(all.rows.count, tiles->down, row)),
                       ts_within(all.columns, ts_share(all.columns.count, tiles->across, column))};
}

static int64_t tiles_in_row(const Tiles *tiles, int64_t row) {
    int64_t count = tiles->across, end = ts_end(tile_in_grid(tiles, row, 0).rows);
    while (tiles->is_lower && tile_in_grid(tiles, row, count - 1).columns.first >= end)
        count--;
    return count;
}

int64_t tiles_count(const Tiles *tiles) {
    int64_t count = 0;
    for (int64_t row = 0; row < tiles->down; row++)
        count += tiles_in_row(tiles, row);
    return count;
}

ts_region tiles_at(const Tiles *tiles, int64_t number) {
    if (!tiles->is_lower)
        return tile_in_grid(tiles, number / tiles->across, number % tiles->across);
    int64_t row = 0;
    for (; number >= tiles_in_row(tiles, row); row++)
        number -= tiles_in_row(tiles, row);
    return tile_in_grid(tiles, row, number);
}

// The rows of the grid of PEs that leaves the largest block smallest. Whole rows are read best.
static int64_t members_down(int64_t rows, int64_t columns, int64_t members) {
    int64_t best = members, least = INT64_MAX;
    for (int64_t down = members; down >= 1; down--) {
        int64_t area = ts_divide_up(rows, down) * ts_divide_up(columns, members / down);
        if (area < least) {
            best = down;
            least = area;
        }
    }
    return best;
}

ts_region tile_share(int64_t rows, int64_t columns, int64_t members, int64_t member) {
    int64_t down = members_down(rows, columns, members), across = members / down;
    if (member >= down * across)
        return (ts_region){0};
    return (ts_region){ts_share(rows, down, member / across),
                       ts_share(columns, across, member % across)};
}

// ---- Estimates ----

static double bytes_of(ts_plan *plan, const StepsDef *def, const Stack *stack, int64_t rows,
                       int64_t columns) {
    ts_patch whole = stack->whole;
    return loop_estimate_bytes(plan, &def->rates, ts_buffer_type(whole.buffer),
                               stack->is_transposed ? columns : rows,
                               (stack->is_transposed ? rows : columns) * whole.parts, whole.pitch);
}

// It fills in who does the work.
static double step_cycles(ts_plan *plan, const StepsDef *def, StepSizes sizes, LoopWork work) {
    const ts_machine *machine = ts_machine_of(plan);
    work.teams = ts_smaller(work.strips, machine->clusters);
    work.team_size = machine->pes_per_cluster;
    work.buffers = sizes.buffers;
    return loop_estimate_cycles(plan, &def->rates, work) + 3 * def->rates.barrier_cycles;
}

static double panel_cycles(ts_plan *plan, const StepsDef *def, StepSizes sizes,
                           const Tiles *tiles) {
    int64_t members = ts_machine_of(plan)->pes_per_cluster, count = tiles->down * tiles->across;
    ts_region tile = tile_in_grid(tiles, 0, 0);
    int64_t share = ts_divide_up(def->result.columns, count * members);
    double tile_bytes = bytes_of(plan, def, &def->start, tile.rows.count, tile.columns.count);
    LoopWork work = {
        .strips = count * def->batch,
        .pieces = 1,
        .compute_cycles = def->panel_cycles(def, sizes.block, share, members),
        .gets = 2,
        .get_bytes = tile_bytes + bytes_of(plan, def, &def->left, sizes.block, sizes.block),
        .put_bytes = tile_bytes,
    };
    return step_cycles(plan, def, sizes, work);
}

Tiles tiles_of_panel(ts_plan *plan, const StepsDef *def, StepSizes sizes, ts_span pivots) {
    ts_span all = {0, def->result.columns};
    int64_t fewest = ts_divide_up(all.count, steps_panel_length(sizes));
    int64_t most = ts_smaller(fewest + ts_machine_of(plan)->clusters - 1, all.count);
    Tiles best = {.cycles = INFINITY};
    for (int64_t count = fewest; count <= most; count++) {
        Tiles tiles = def->is_factorisation ? (Tiles){{all, pivots}, .down = count, .across = 1}
                                            : (Tiles){{pivots, all}, .down = 1, .across = count};
        tiles.cycles = panel_cycles(plan, def, sizes, &tiles);
        if (tiles.cycles < best.cycles)
            best = tiles;
    }
    return best;
}

// Of one piece, on the busiest PE. A sum waits for its last term, unless others go on beside it.
static double multiply_cycles(const ts_machine *machine, const StepsDef *def, ts_region tile,
                              int64_t terms) {
    const ts_rates *rates = &def->rates;
    int64_t parts = def->result.parts, members = machine->pes_per_cluster;
    ts_region block = tile_share(tile.rows.count, tile.columns.count, members, 0);
    double sums = (double)(block.rows.count * block.columns.count * parts);
    double term = fmax(sums / fmax(rates->vector_products, rates->matrix_products),
                       (double)machine->accumulators);
    double cycles = term * (double)(terms * parts) + 3 * rates->loop_cycles;
    if (parts == 2)
        cycles += (double)(2 * ts_divide_up(terms, members) * tile.columns.count) +
                  rates->loop_cycles + rates->barrier_cycles;
    return cycles;
}

// Without going through them.
static int64_t rough_count(const Tiles *tiles) {
    int64_t square_rows = tiles->down * tiles->region.columns.count / tiles->region.rows.count;
    int64_t above = tiles->is_lower ? (square_rows - 1) * tiles->across / 2 : 0;
    return tiles->down * tiles->across - (tiles->across > 1 ? ts_larger(above, 0) : 0);
}

static double update_cycles(ts_plan *plan, const StepsDef *def, StepSizes sizes, const Tiles *tiles,
                            int64_t terms) {
    ts_region tile = tile_in_grid(tiles, 0, 0);
    int64_t rows = tile.rows.count, columns = tile.columns.count;
    int64_t pieces = ts_divide_up(terms, sizes.chunk), chunk = ts_divide_up(terms, pieces);
    double tile_bytes = bytes_of(plan, def, &def->start, rows, columns);
    LoopWork work = {
        .strips = rough_count(tiles) * def->batch,
        .pieces = pieces,
        .compute_cycles = multiply_cycles(ts_machine_of(plan), def, tile, chunk),
        .gets = 2,
        .get_bytes = bytes_of(plan, def, &def->left, rows, chunk) +
                     bytes_of(plan, def, &def->right, chunk, columns) + tile_bytes / (double)pieces,
        .put_bytes = tile_bytes,
    };
    return step_cycles(plan, def, sizes, work);
}

// Every count is tried at first, and then about every fifth more.
static int64_t next_count(int64_t count) {
    return count + ts_divide_up(count, 5);
}

Tiles tiles_of_update(ts_plan *plan, const StepsDef *def, StepSizes sizes, Update update) {
    ts_region region = {update.targets, {0, def->result.columns}};
    if (def->is_factorisation)
        region = (ts_region){{update.targets.first, def->n - update.targets.first}, update.targets};
    int64_t least_down = ts_divide_up(region.rows.count, sizes.edge);
    int64_t least_across = ts_divide_up(region.columns.count, sizes.edge);
    int64_t most = 2 * least_down * least_across + 2 * ts_machine_of(plan)->clusters;
    Tiles best = {.cycles = INFINITY};
    for (int64_t down = least_down; down <= region.rows.count; down = next_count(down)) {
        for (int64_t across = least_across; across <= ts_smaller(region.columns.count, most / down);
             across = next_count(across)) {
            Tiles tiles = {region, down, across, .is_lower = def->is_factorisation};
            tiles.cycles = update_cycles(plan, def, sizes, &tiles, update.terms.count);
            if (tiles.cycles < best.cycles)
                best = tiles;
        }
    }
    return best;
}
