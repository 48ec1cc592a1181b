// The data-parallel multiply. A strip is a panel of one product, or a group of small products. Its
// terms come in chunks, and for each chunk every PE of the cluster updates its own block.
#include "kernels/matmul/panels.h"

#include "kernels/common/spans.h"
#include "kernels/matmul/product.h"

#include <inttypes.h>

// What one cluster does.
typedef struct {
    const Matmul *problem;
    int64_t granule, layers;
    Grid pes;
    // Strips go panel by panel through this region of each group of products.
    ts_region region;
    Grid panels;
    int64_t groups;
    bool takes_whole_rows; // of a transposed a
} Part;

// ---- Strips ----

// One cell of a region that is cut into a grid, numbered row by row.
static ts_region cell_of(ts_region whole, int64_t granule, Grid grid, int64_t number) {
    return (ts_region){span_share(whole.rows, granule, grid.down, number / grid.across),
                       span_share(whole.columns, granule, grid.across, number % grid.across)};
}

static ts_region strip_of(const void *context, int64_t number) {
    const Part *part = context;
    int64_t panels = part->panels.down * part->panels.across, m = part->problem->m;
    ts_span products = ts_share(part->problem->batch, part->groups, number / panels);
    ts_region strip = cell_of(part->region, part->granule, part->panels, number % panels);
    strip.rows.first += products.first * m;
    strip.rows.count += (products.count - 1) * m;
    return strip;
}

// The products that some rows of c belong to.
static ts_span products_in(const Matmul *p, ts_span rows) {
    int64_t first = rows.first / p->m;
    return (ts_span){first, ts_divide_up(ts_end(rows), p->m) - first};
}

// Those of the rows that one product has, counted from its own first.
static ts_span rows_in(const Matmul *p, ts_span rows, int64_t product) {
    rows.first -= product * p->m;
    return ts_clip(rows, 0, p->m);
}

// ---- What a strip needs ----

static ts_span all_terms(const ts_strip *strip) {
    return (ts_span){0, ((const Part *)strip->context)->problem->k};
}

static ts_region needed_by_product(const ts_strip *strip, const Operand *operand, int64_t product) {
    const Matmul *p = ((const Part *)strip->context)->problem;
    ts_span lines =
        operand == &p->a ? rows_in(p, strip->region.rows, product) : strip->region.columns;
    return operand_region(operand, operand_matrix(operand, product), lines, strip->terms);
}

static ts_region needed_by_strip(const ts_strip *strip, const Operand *operand) {
    ts_span products = products_in(((const Part *)strip->context)->problem, strip->region.rows);
    ts_region all = needed_by_product(strip, operand, products.first);
    for (int64_t product = products.first + 1; product < ts_end(products); product++) {
        ts_region own = needed_by_product(strip, operand, product);
        all = (ts_region){span_hull(all.rows, own.rows), span_hull(all.columns, own.columns)};
    }
    return all;
}

static ts_region a_needed(const ts_strip *strip) {
    const Part *part = strip->context;
    ts_region needed = needed_by_strip(strip, &part->problem->a);
    if (part->takes_whole_rows)
        needed.columns = (ts_span){0, part->problem->m};
    return needed;
}

static ts_region b_needed(const ts_strip *strip) {
    return needed_by_strip(strip, &((const Part *)strip->context)->problem->b);
}

// ---- Computing ----

// A product's lines, within the copy of the region that the strip has fetched.
static ts_patch lines_in(const ts_strip *strip, const Operand *operand, int64_t product,
                         ts_patch copy, ts_region fetched) {
    ts_region own = needed_by_product(strip, operand, product);
    own.rows.first -= fetched.rows.first;
    own.columns.first -= fetched.columns.first;
    return operand_by_lines(operand, matmul_crop(copy, own));
}

static void update_blocks(ts_task *task, ts_strip *strip) {
    const Part *part = strip->context;
    const Matmul *p = part->problem;
    int64_t layer_pes = part->pes.down * part->pes.across;
    ts_region a_fetched = a_needed(strip), b_fetched = b_needed(strip);
    ts_span products = products_in(p, strip->region.rows), terms = {0, strip->terms.count};
    for (int64_t product = products.first + strip->member / layer_pes; product < ts_end(products);
         product += part->layers) {
        ts_patch a = lines_in(strip, &p->a, product, strip->inputs[0], a_fetched);
        ts_patch b = lines_in(strip, &p->b, product, strip->inputs[1], b_fetched);
        ts_region panel = {{0, a.rows}, {0, b.rows}};
        ts_region block = cell_of(panel, part->granule, part->pes, strip->member % layer_pes);
        BlockStep step = {ts_crop(a, block.rows, terms), ts_crop(b, block.columns, terms),
                          .is_first = strip->is_first, .is_last = strip->is_last};
        block.rows.first += ts_larger(product * p->m - strip->region.rows.first, 0);
        step.output = matmul_crop(strip->output, block);
        step.sums = p->parts == 1 ? matmul_crop(strip->sums, block)
                                  : matmul_sums(p, strip->scratch[0], b.rows, block);
        if (block.rows.count && block.columns.count)
            matmul_add_terms(task, p, step);
    }
}

// ---- Planning ----

static int64_t complex_sums(const void *context, int64_t rows, int64_t columns) {
    (void)context;
    return 4 * rows * columns;
}

static Part *part_new(ts_plan *plan, Part part) {
    Part *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = part;
    return kept;
}

static const Matmul *problem_new(ts_plan *plan) {
    Matmul *p = ts_host_memory(plan, 1, sizeof *p);
    *p = matmul_of(plan);
    return p;
}

static ts_strip_loop loop_of(const Part *part, int64_t chunk) {
    const Matmul *p = part->problem;
    bool is_complex = p->parts == 2;
    return (ts_strip_loop){
        part,
        .inputs = {{"a panel", p->a.whole, .needs = a_needed},
                   {"b panel", p->b.whole, .needs = b_needed}},
        .output = {"c panel", .whole = p->c},
        .region = strip_of,
        .terms = all_terms,
        .most_terms = chunk,
        .compute = update_blocks,
        // Complex sums are twice as many as the loop would keep.
        .sum_type = is_complex ? p->output_type : p->sum_type,
        .scratch = {{"sums", p->sum_type, is_complex ? complex_sums : NULL}},
    };
}

void matmul_plan_panels(ts_plan *plan, const PanelCuts *cuts) {
    const Matmul *p = problem_new(plan);
    int64_t groups = ts_divide_up(p->batch, cuts->group);
    int64_t parts = cuts->parts.down * cuts->parts.across;
    for (int64_t team = 0; team < (p->batch > 1 ? cuts->teams : parts); team++) {
        ts_region region =
            cell_of((ts_region){{0, p->m}, {0, p->n}}, cuts->granule, cuts->parts, team % parts);
        Grid panels = matmul_panels_in(cuts, region.rows.count, region.columns.count);
        Part part = {p, cuts->granule, cuts->layers, cuts->pes, region, panels, .groups = groups};
        ts_strip_loop loop = loop_of(part_new(plan, part), cuts->chunk);
        loop.strips.count = groups * panels.down * panels.across;
        if (p->batch > 1)
            loop.strips = ts_share(loop.strips.count, cuts->teams, team);
        ts_team_def def = {&loop, .cluster = team, .buffers = ts_integer(plan, "mapping.buffers")};
        if (loop.strips.count)
            ts_team_new(plan, def, cuts->layers * cuts->pes.down * cuts->pes.across,
                        "worker_%" PRId64, team);
    }
}

// Each PE gets a block of a fused strip. Small blocks read a and b too often, so they are only for
// a problem that would otherwise leave PEs idle.
static int64_t cell_edge(ts_plan *plan, const Matmul *p) {
    enum { USUAL_EDGE = 8, LEAST_EDGE = 4 };
    int64_t cells = p->batch * ts_divide_up(p->m, USUAL_EDGE) * ts_divide_up(p->n, USUAL_EDGE);
    int64_t edge = cells < ts_machine_of(plan)->tiles ? LEAST_EDGE : USUAL_EDGE;
    return size_rounded_up(edge, matmul_granule(plan));
}

void matmul_offer_fusion(ts_plan *plan, int64_t chunk, const char *const *unused_keys) {
    const Matmul *p = problem_new(plan);
    // What the strips need of a must be a grid, even if only some of them span two products.
    Part part = {p,
                 matmul_granule(plan),
                 1,
                 {1, 1},
                 .takes_whole_rows = p->batch > 1 && p->a.terms_are_rows};
    ts_strip_loop loop = loop_of(part_new(plan, part), chunk);
    loop.width = cell_edge(plan, p);
    loop.height = p->batch > 1 ? ts_smaller(loop.width, p->m) : loop.width;
    ts_offer_fusion(plan, (ts_fusion){loop, .unused_keys = unused_keys});
}
