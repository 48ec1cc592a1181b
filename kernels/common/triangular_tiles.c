#include "kernels/common/triangular_tiles.h"

#include "kernels/common/triangular_estimate.h"

// What a piece takes for its barriers and its loops' starts, and a step for the latencies of its
// first get, its last put and its barrier.
enum { PIECE_CYCLES = 250, STEP_CYCLES = 1200 };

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

Tiles tiles_of_panel(const ts_machine *machine, const StepsDef *def, StepSizes sizes,
                     ts_span pivots) {
    int64_t length = def->result.columns;
    int64_t clusters = ts_larger(machine->clusters / def->batch, 1);
    int64_t rounds = ts_divide_up(length, steps_panel_length(sizes) * clusters);
    int64_t least = ts_smaller(machine->pes_per_cluster, steps_panel_length(sizes));
    int64_t count = ts_smaller(rounds * clusters, ts_divide_up(length, least));
    if (def->is_factorisation)
        return (Tiles){{{0, length}, pivots}, .down = count, .across = 1};
    return (Tiles){{pivots, {0, length}}, .down = 1, .across = count};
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

static double update_cycles(const ts_machine *machine, const StepsDef *def, StepSizes sizes,
                            const Tiles *tiles, int64_t terms) {
    ts_region tile = tile_in_grid(tiles, 0, 0);
    int64_t rows = tile.rows.count, columns = tile.columns.count, parts = def->result.parts;
    ts_region block = tile_share(rows, columns, machine->pes_per_cluster, 0);
    int64_t sums = block.rows.count * block.columns.count * parts;
    int64_t passes = ts_larger(ts_divide_up(sums, machine->lanes), machine->accumulators);
    int64_t pieces = ts_divide_up(terms, sizes.chunk);
    double computing = (double)(passes * terms * parts) / (double)pieces + PIECE_CYCLES;
    int64_t words = ((rows + columns) * terms + 2 * rows * columns) * parts;
    int64_t count = tiles_count(tiles) * def->batch;
    int64_t rounds = ts_divide_up(count, machine->clusters);
    return overlapped_cycles(computing, ddr_cycles_for(count * words), rounds * pieces);
}

Tiles tiles_of_update(const ts_machine *machine, const StepsDef *def, StepSizes sizes,
                      Update update) {
    enum { CUTS_TRIED = 16 };
    ts_region region = {update.targets, {0, def->result.columns}};
    if (def->is_factorisation)
        region = (ts_region){{update.targets.first, def->n - update.targets.first}, update.targets};
    Tiles fewest = {region, ts_divide_up(region.rows.count, sizes.edge),
                    ts_divide_up(region.columns.count, sizes.edge), def->is_factorisation};
    Tiles best = fewest, tiles = fewest;
    int64_t most_down = ts_smaller(fewest.down + CUTS_TRIED, region.rows.count);
    int64_t most_across = ts_smaller(fewest.across + CUTS_TRIED, region.columns.count);
    double least = INFINITY;
    for (tiles.down = fewest.down; tiles.down <= most_down; tiles.down++) {
        for (tiles.across = fewest.across; tiles.across <= most_across; tiles.across++) {
            double cycles = update_cycles(machine, def, sizes, &tiles, update.terms.count);
            if (cycles < least) {
                best = tiles;
                least = cycles;
            }
        }
    }
    return best;
}

// By an upper bound, with room to align each buffer.
static bool fits(const ts_machine *machine, const StepsDef *def, StepSizes sizes) {
    enum { ALIGNMENT_WORDS = 8, SHARED_ROOMS = 10 };
    ts_number_type type = ts_buffer_type(def->result.buffer);
    int64_t parts = def->result.parts, members = machine->pes_per_cluster;
    int64_t rows = ts_smaller(sizes.edge, def->n);
    int64_t columns = ts_smaller(sizes.edge, def->result.columns);
    int64_t across = ts_smaller(steps_panel_length(sizes), def->result.columns);
    int64_t tile = ts_larger(rows * columns, sizes.block * across);
    int64_t left = ts_larger(rows * sizes.chunk, sizes.block * sizes.block);
    int64_t right = sizes.chunk * columns;
    int64_t elements = sizes.buffers * (2 * tile + left + right) + (parts == 2 ? 2 * right : 0);
    int64_t words = ts_words_of(type, elements * parts) + SHARED_ROOMS * ALIGNMENT_WORDS;
    if (type != TS_FLOAT32)
        words += tile * parts;
    PanelRoomSizes own = def->panel_rooms(def->problem, sizes.block, ts_divide_up(across, members));
    for (const PanelRoomSize *room = own.rooms; room < own.rooms + PANEL_ROOMS; room++)
        words += members * (ts_words_of(room->type, room->numbers) + ALIGNMENT_WORDS);
    return words <= machine->scratchpad_words;
}

StepSizes steps_sizes(ts_plan *plan, const StepsDef *def, int64_t block) {
    enum { MOST_EDGE = 128, MOST_CHUNK = 64 };
    StepSizes sizes = {.buffers = ts_given_or(plan, "mapping.buffers", 2)};
    for (sizes.edge = MOST_EDGE;; sizes.edge -= ts_divide_up(sizes.edge, 8)) {
        while (block > sizes.edge / 2 && block > 1)
            block /= 2;
        sizes.block = ts_smaller(ts_given_or(plan, "mapping.block", block), def->n);
        sizes.chunk = ts_smaller(
            ts_given_or(plan, "mapping.chunk", ts_smaller(sizes.edge, MOST_CHUNK)), def->n);
        if (sizes.edge == 1 || fits(ts_machine_of(plan), def, sizes))
            return sizes;
    }
}

int64_t steps_panel_share(const ts_machine *machine, const StepsDef *def, StepSizes sizes) {
    Tiles panel = tiles_of_panel(machine, def, sizes, (ts_span){0, sizes.block});
    return ts_divide_up(def->result.columns, tiles_count(&panel) * machine->pes_per_cluster);
}

bool steps_lose_to(ts_plan *plan, const StepsDef *def, StepSizes sizes, double panel_cycles,
                   double rival_cycles) {
    const ts_machine *machine = ts_machine_of(plan);
    double cycles = 0;
    for (int64_t done = sizes.block; done < def->n; done += sizes.block) {
        Update update = update_after(done, sizes.block, def->n);
        Tiles tiles = tiles_of_update(machine, def, sizes, update);
        cycles += STEP_CYCLES + update_cycles(machine, def, sizes, &tiles, update.terms.count);
    }
    Tiles panel = tiles_of_panel(machine, def, sizes, (ts_span){0, sizes.block});
    int64_t count = tiles_count(&panel) * def->batch;
    int64_t elements = (count * sizes.block + 2 * def->batch * def->result.columns) * sizes.block;
    double each = overlapped_cycles(panel_cycles, ddr_cycles_for(elements * def->result.parts),
                                    ts_divide_up(count, machine->clusters));
    cycles += (double)ts_divide_up(def->n, sizes.block) * (STEP_CYCLES + each);
    return cycles >= STEP_CYCLES + rival_cycles;
}
