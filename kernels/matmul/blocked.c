// The data-parallel multiply. Each cluster takes a part of c, and a strip is a panel of that. Its
// terms come in chunks, and for each chunk every PE updates its own block of the panel.
#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"
#include "models/include/driver.h"

#include <inttypes.h>

// A cluster's part of c.
typedef struct {
    ts_region region;
    int64_t terms, granule;
    Grid panels, pes;
} Part;

// A share of a span, in whole granules.
static ts_span share_of(ts_span whole, int64_t granule, int64_t parts, int64_t index) {
    ts_span share = ts_share(ts_divide_up(whole.count, granule), parts, index);
    int64_t first = ts_smaller(share.first * granule, whole.count);
    return ts_within(whole,
                     (ts_span){first, ts_smaller(share.count * granule, whole.count - first)});
}

// One cell of a region that is cut into a grid, numbered row by row.
static ts_region cell_of(ts_region whole, int64_t granule, Grid grid, int64_t number) {
    return (ts_region){share_of(whole.rows, granule, grid.down, number / grid.across),
                       share_of(whole.columns, granule, grid.across, number % grid.across)};
}

static ts_region panel_of(const void *context, int64_t number) {
    const Part *part = context;
    return cell_of(part->region, part->granule, part->panels, number);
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
    ts_region block = cell_of(panel, part->granule, part->pes, strip->member);
    ts_span terms = {0, strip->terms.count};
    ts_view a = ts_patch_view(ts_crop(strip->inputs[0], block.rows, terms));
    ts_view b = ts_patch_view(ts_crop(strip->inputs[1], terms, block.columns));
    ts_strip_multiply(task, strip, block, a, b);
}

typedef struct {
    int64_t block, chunk, buffers;
} Sizes;

// By an upper bound, with room to align each buffer.
static bool fits(const ts_machine *machine, const Matmul *p, Grid pes, Sizes sizes) {
    int64_t blocks = pes.down * pes.across, area = sizes.block * sizes.block;
    int64_t panels = ts_words_of(p->type, (pes.down + pes.across) * sizes.block * sizes.chunk) + 16;
    int64_t words = sizes.buffers * (blocks * (ts_words_of(p->output_type, area) + 8) + panels);
    if (p->sum_type != p->output_type)
        words += blocks * (ts_words_of(p->sum_type, area) + 8);
    return words <= machine->scratchpad_words;
}

static Sizes choose_sizes(ts_plan *plan, const Matmul *p, Grid pes, int64_t granule) {
    enum { USUAL_BLOCK = 64, CHUNK_WORDS = 64, LEAST_CHUNK = 16 };
    const ts_machine *machine = ts_machine_of(plan);
    Sizes sizes = {USUAL_BLOCK, USUAL_BLOCK, ts_integer(plan, "mapping.buffers")};
    while (sizes.block > granule && !fits(machine, p, pes, sizes))
        sizes.chunk = sizes.block /= 2;
    sizes.block = matmul_round_up(ts_choose(plan, "mapping.block", sizes.block), granule);

    // A short sum is cut in four, so that most of its transfers are hidden too.
    int64_t most_terms = CHUNK_WORDS * (CHUNK_WORDS / ts_words_of(p->type, CHUNK_WORDS));
    sizes.chunk = ts_smaller(most_terms, ts_larger(ts_divide_up(p->k, 4), LEAST_CHUNK));
    sizes.chunk = matmul_round_up(sizes.chunk, granule);
    while (sizes.chunk > 1 && !fits(machine, p, pes, sizes))
        sizes.chunk /= 2;
    ts_choose(plan, "mapping.chunk", sizes.chunk);
    sizes.chunk = matmul_blocked_steps(plan).most_terms;
    return sizes;
}

static bool multicasts(ts_plan *plan) {
    return ts_integer(plan, "mapping.schedule");
}

Steps matmul_blocked_steps(ts_plan *plan) {
    if (multicasts(plan))
        return matmul_multicast_steps(plan);
    Matmul p = matmul_of(plan);
    int64_t chunk = matmul_round_up(ts_integer(plan, "mapping.chunk"), ts_block_of(p.type));
    return (Steps){p.k, .most_terms = chunk};
}

// A fused strip is a few rows, of which each PE gets a block. Smaller ones would read a and b too
// often.
static void offer_fusion(ts_plan *plan, ts_strip_loop loop, int64_t terms, int64_t granule) {
    enum { LEAST_EDGE = 8 };
    static const char *const unused_keys[] = {"block", "buffers", NULL};
    Part *own = ts_host_memory(plan, 1, sizeof *own);
    *own = (Part){.terms = terms, .granule = granule, .pes = {1, 1}};
    loop.context = own;
    loop.height = loop.width = matmul_round_up(LEAST_EDGE, granule);
    ts_offer_fusion(plan, (ts_fusion){loop, .unused_keys = unused_keys});
}

static void plan_panels(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Matmul p = matmul_of(plan);
    int64_t granule = matmul_granule(plan);
    int64_t down = ts_divide_up(p.m, granule), across = ts_divide_up(p.n, granule);
    Grid parts = matmul_best_grid(down, across, machine->clusters);
    Grid pes = matmul_best_grid(ts_divide_up(down, parts.down), ts_divide_up(across, parts.across),
                                machine->pes_per_cluster);
    Sizes sizes = choose_sizes(plan, &p, pes, granule);

    ts_strip_loop loop = {
        .inputs = {{"a panel", ts_tensor_patch(plan, "a"), .needs = a_needed},
                   {"b panel", ts_tensor_patch(plan, "b"), .needs = b_needed}},
        .output = {"c panel", .whole = ts_tensor_patch(plan, "c")},
        .region = panel_of,
        .terms = all_terms,
        .most_terms = sizes.chunk,
        .compute = update_block,
        .sum_type = p.sum_type,
    };
    for (int64_t cluster = 0; cluster < parts.down * parts.across; cluster++) {
        ts_region region = cell_of((ts_region){{0, p.m}, {0, p.n}}, granule, parts, cluster);
        Grid panels = {ts_divide_up(region.rows.count, pes.down * sizes.block),
                       ts_divide_up(region.columns.count, pes.across * sizes.block)};
        Part *part = ts_host_memory(plan, 1, sizeof *part);
        *part = (Part){region, p.k, granule, panels, pes};
        loop.context = part;
        loop.strips.count = panels.down * panels.across;
        ts_team_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = sizes.buffers},
                    pes.down * pes.across, "worker_%" PRId64, cluster);
    }
    offer_fusion(plan, loop, p.k, granule);
}

void matmul_plan_blocked(ts_plan *plan) {
    static const char *const panel_keys[] = {"mapping.block", "mapping.chunk"};
    static const char *const multicast_keys[] = {
        "mapping.rows",    "mapping.columns", "mapping.block_m", "mapping.block_n",
        "mapping.block_k", "mapping.sub_m",   "mapping.sub_n",
    };
    if (multicasts(plan)) {
        ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the panels schedule");
        matmul_plan_multicast(plan);
        ts_decline_fusion(plan, "its multicast schedule has no strips (use schedule: panels)");
    } else {
        ts_note_unused(plan, multicast_keys, TS_COUNT(multicast_keys), "the multicast schedule");
        plan_panels(plan);
    }
}
