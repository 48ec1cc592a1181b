// The data-parallel multiply. Each cluster takes a part of c, and a strip is a panel of that. Its
// terms come in chunks, and for each chunk every PE updates its own block of the panel.
#include "kernels/matmul/matmul.h"

#include "models/include/tilesim_strips.h"

#include <inttypes.h>

typedef struct {
    int64_t down, across;
} Grid;

// A cluster's part of c.
typedef struct {
    ts_region region;
    int64_t terms;
    Grid panels, pes;
} Part;

// One cell of a region that is cut into a grid, numbered row by row.
static ts_region cell_of(ts_region whole, Grid grid, int64_t number) {
    return (ts_region){
        ts_within(whole.rows, ts_share(whole.rows.count, grid.down, number / grid.across)),
        ts_within(whole.columns, ts_share(whole.columns.count, grid.across, number % grid.across))};
}

static ts_region panel_of(const void *context, int64_t number) {
    const Part *part = context;
    return cell_of(part->region, part->panels, number);
}

static ts_span all_terms(const ts_strip *strip) {
    return (ts_span){0, ((const Part *)strip->context)->terms};
}

static ts_region a_needed(const ts_strip *strip) {
    return (ts_region){strip->region.rows, strip->terms};
}

static ts_region b_needed(const ts_strip *strip) {
    return (ts_region){strip->terms, strip->region.columns};
}

static void update_block(ts_task *task, ts_strip *strip) {
    const Part *part = strip->context;
    ts_region panel = {{0, strip->output.rows}, {0, strip->output.columns}};
    ts_region block = cell_of(panel, part->pes, strip->member);
    ts_span terms = {0, strip->terms.count};
    ts_view a = ts_patch_view(ts_crop(strip->inputs[0], block.rows, terms));
    ts_view b = ts_patch_view(ts_crop(strip->inputs[1], terms, block.columns));
    ts_view c = ts_patch_view(ts_crop(strip->output, block.rows, block.columns));
    ts_block_multiply(task, c, strip->is_first ? TS_SET : TS_ACCUMULATE, a, b);
}

// The grid of at most `parts` that leaves the least work to its busiest part, then the least to
// read.
static Grid best_grid(int64_t rows, int64_t columns, int64_t parts) {
    Grid best = {1, 1};
    int64_t least_area = rows * columns, least_edge = rows + columns;
    for (int64_t down = 1; down <= ts_smaller(parts, rows); down++) {
        Grid grid = {down, ts_smaller(parts / down, columns)};
        int64_t height = ts_divide_up(rows, down), width = ts_divide_up(columns, grid.across);
        // Shorter edges are worth a little more work.
        if (height * width + 2 * (height + width) < least_area + 2 * least_edge) {
            best = grid;
            least_area = height * width;
            least_edge = height + width;
        }
    }
    return best;
}

// An upper bound, with room to align each buffer.
static int64_t scratchpad_words(Grid pes, int64_t block, int64_t chunk, int64_t buffers) {
    return buffers * (pes.down * pes.across * (block * block + 8) +
                      (pes.down + pes.across) * block * chunk + 16);
}

void matmul_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Matmul p = matmul_of(plan);
    Grid parts = best_grid(p.m, p.n, machine->clusters);
    Grid pes = best_grid(ts_divide_up(p.m, parts.down), ts_divide_up(p.n, parts.across),
                         machine->pes_per_cluster);
    int64_t buffers = ts_integer(plan, "mapping.buffers"), block = 64;
    while (block > 1 && scratchpad_words(pes, block, block, buffers) > machine->scratchpad_words)
        block /= 2;
    block = ts_choose(plan, "mapping.block", block);
    // A short sum is cut in four, so that most of its transfers are hidden too.
    int64_t chunk = ts_smaller(64, ts_larger(ts_divide_up(p.k, 4), 16));
    while (chunk > 1 && scratchpad_words(pes, block, chunk, buffers) > machine->scratchpad_words)
        chunk /= 2;
    chunk = ts_choose(plan, "mapping.chunk", chunk);

    ts_strip_loop loop = {
        .inputs = {{"a panel", ts_tensor_patch(plan, "a"), .needs = a_needed},
                   {"b panel", ts_tensor_patch(plan, "b"), .needs = b_needed}},
        .output = {"c panel", .whole = ts_tensor_patch(plan, "c")},
        .region = panel_of,
        .terms = all_terms,
        .most_terms = chunk,
        .compute = update_block,
    };
    for (int64_t cluster = 0; cluster < parts.down * parts.across; cluster++) {
        ts_region region = cell_of((ts_region){{0, p.m}, {0, p.n}}, parts, cluster);
        Grid panels = {ts_divide_up(region.rows.count, pes.down * block),
                       ts_divide_up(region.columns.count, pes.across * block)};
        Part *part = ts_host_memory(plan, 1, sizeof *part);
        *part = (Part){region, p.k, panels, pes};
        loop.context = part;
        loop.strips.count = panels.down * panels.across;
        ts_team_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                    pes.down * pes.across, "worker_%" PRId64, cluster);
    }
}
