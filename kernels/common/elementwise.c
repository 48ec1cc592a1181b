// A strip is a few short rows, or a piece of a long one. In the blocked style, clusters take bands
// of rows in order, and their PEs go down the rows piece by piece, so that a row which is broadcast
// is fetched once. In the stream style no word is used twice, so there is nothing to pass on, and
// memory tiles do the work where the tensors lie.
#include "kernels/common/elementwise.h"

#include <inttypes.h>

const ts_parameter elementwise_mapping[] = {
    {"r", TS_INTEGER, "Tiles that share the work", .style = "stream", .minimum = 1,
     .maximum = 1024},
    {"chunk", TS_INTEGER, "Elements that a PE works on at once", .style = "blocked", .minimum = 1,
     .maximum = 1 << 20},
    {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
     .style = "blocked", .minimum = 1, .maximum = 2},
    {0},
};

// Some bands of the output, each as high as a strip. Their strips are numbered downwards first.
typedef struct {
    Elementwise work;
    int64_t height, width;
    ts_span bands;
} Bands;

static int64_t bands_per_run(const Bands *bands) {
    return ts_divide_up(bands->work.run, bands->height);
}

static int64_t strip_count(const Bands *bands) {
    return bands->bands.count * ts_divide_up(bands->work.output.columns, bands->width);
}

static ts_region region_of(const void *context, int64_t number) {
    const Bands *bands = context;
    const Elementwise *work = &bands->work;
    int64_t band = bands->bands.first + number % bands->bands.count;
    ts_span run = ts_piece(work->output.rows, work->run, band / bands_per_run(bands));
    return (ts_region){
        ts_within(run, ts_piece(work->run, bands->height, band % bands_per_run(bands))),
        ts_piece(work->output.columns, bands->width, number / bands->bands.count)};
}

// The output's columns that have an element of the operand.
static ts_span filled_columns(const Elementwise *work, const Operand *operand) {
    if (!operand->step)
        return (ts_span){0, work->output.columns};
    int64_t skipped = ts_larger(operand->first, 0);
    return (ts_span){ts_larger(-operand->first, 0),
                     ts_divide_up(operand->whole.columns - skipped, operand->step)};
}

// Just the elements for those columns.
static ts_patch used_part(const Elementwise *work, const Operand *operand) {
    ts_patch patch = operand->whole;
    patch.offset = ts_larger(operand->first, 0) * patch.step;
    patch.step *= operand->step;
    patch.columns = filled_columns(work, operand).count;
    return patch;
}

static ts_region needs_of(const ts_strip *strip, int index) {
    const Elementwise *work = &((const Bands *)strip->context)->work;
    const Operand *operand = &work->operands[index];
    ts_span rows = strip->region.rows, filled = filled_columns(work, operand);
    ts_span columns = ts_clip(strip->region.columns, filled.first, ts_end(filled));
    columns.first -= filled.first;
    if (operand->rows) {
        const int64_t *taken = &operand->rows[rows.first];
        bool are_alike = rows.count > 1 && taken[0] == taken[1];
        rows = (ts_span){taken[0], are_alike ? 1 : rows.count};
    }
    return (ts_region){rows, columns};
}

static ts_region first_needs(const ts_strip *strip) {
    return needs_of(strip, 0);
}

static ts_region second_needs(const ts_strip *strip) {
    return needs_of(strip, 1);
}

static void compute(ts_task *task, ts_strip *strip) {
    const Elementwise *work = &((const Bands *)strip->context)->work;
    ts_patch result = strip->output;
    ts_span rows = {0, result.rows};
    int64_t before = filled_columns(work, &work->operands[0]).first - strip->region.columns.first;
    ts_span filled = {ts_smaller(ts_larger(before, 0), result.columns), strip->inputs[0].columns};
    ts_patch_clear(task, ts_crop(result, rows, (ts_span){0, filled.first}));
    ts_patch_clear(
        task, ts_crop(result, rows, (ts_span){ts_end(filled), result.columns - ts_end(filled)}));
    const ts_patch operands[] = {ts_broadcast(strip->inputs[0], rows.count),
                                 ts_broadcast(strip->inputs[1], rows.count)};
    if (filled.count)
        work->compute(task, work, ts_crop(result, rows, filled), operands);
}

static ts_number_type type_of(ts_patch patch) {
    return ts_buffer_type(patch.buffer);
}

// No strip may cut a block of block floating point.
static int64_t block_of(const Elementwise *work) {
    return ts_larger(ts_block_of(type_of(work->output)),
                     ts_block_of(type_of(work->operands[0].whole)));
}

// All of the output, in strips of about `chunk` elements.
static Bands all_bands(Elementwise work, int64_t chunk) {
    int64_t columns = work.output.columns, pieces = ts_divide_up(columns, chunk);
    int64_t block = block_of(&work);
    Bands bands = {work, .height = ts_smaller(ts_larger(chunk / columns, 1), work.run),
                   .width = ts_divide_up(columns / block, pieces) * block};
    bands.bands.count = work.output.rows / work.run * bands_per_run(&bands);
    return bands;
}

static ts_strip_loop loop_over(ts_plan *plan, Bands bands) {
    Bands *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = bands;
    const Elementwise *work = &kept->work;
    ts_strip_loop loop = {
        .context = kept,
        .inputs = {{"operand", used_part(work, &work->operands[0]), .needs = first_needs}},
        .output = {"result", .whole = work->output},
        .region = region_of,
        .strips = {0, strip_count(kept)},
        .compute = compute,
    };
    if (work->operand_count == 2)
        loop.inputs[1] =
            (ts_strip_input){"operand", used_part(work, &work->operands[1]), .needs = second_needs};
    return loop;
}

static int64_t default_chunk(const ts_machine *machine, const Elementwise *work, int64_t buffers) {
    // Enough strips for each PE to hide most transfers, unless they would be too short to be worth
    // their set-up.
    enum { MOST_WORDS = 1024, LEAST = 128, STRIPS_PER_PE = 8, ALIGNMENT = 8 };
    int64_t elements = work->output.rows * work->output.columns;
    int64_t bytes = ts_larger(ts_bytes_of(type_of(work->output), 1),
                              ts_bytes_of(type_of(work->operands[0].whole), 1));
    int64_t chunk = MOST_WORDS * ts_larger(4 / bytes, 1);
    while (chunk > LEAST && elements < chunk * STRIPS_PER_PE * machine->tiles)
        chunk /= 2;
    int64_t parts = work->output.parts;
    for (int i = 0; i < work->operand_count; i++)
        parts += work->operands[i].whole.parts;
    while (chunk > 1 && machine->pes_per_cluster * buffers * parts * (chunk + ALIGNMENT) >
                            machine->scratchpad_words)
        chunk /= 2;
    return chunk;
}

static void offer_fusion(ts_plan *plan, Bands all) {
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    ts_fusion fusion = {loop_over(plan, all), all.work.run, .unused_keys = unused_keys};
    fusion.roots = all.work.takes_root ? all.work.output.rows * all.work.output.columns : 0;
    fusion.loop.height = 1;
    fusion.loop.width = block_of(&all.work);
    ts_offer_fusion(plan, fusion);
}

static void plan_blocked(ts_plan *plan, Elementwise work) {
    // With fewer, whole bands would not share the work out evenly.
    enum { BANDS_PER_CLUSTER = 8 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    Bands all =
        all_bands(work, ts_choose(plan, "mapping.chunk", default_chunk(machine, &work, buffers)));
    bool deals_bands = all.bands.count >= BANDS_PER_CLUSTER * machine->clusters;
    for (int64_t cluster = 0; cluster < machine->clusters; cluster++) {
        Bands own = all;
        if (deals_bands)
            own.bands = ts_share(all.bands.count, machine->clusters, cluster);
        ts_strip_loop loop = loop_over(plan, own);
        ts_span strips =
            deals_bands ? loop.strips : ts_share(loop.strips.count, machine->clusters, cluster);
        for (int64_t pe = 0; pe < ts_smaller(machine->pes_per_cluster, strips.count); pe++) {
            loop.strips = ts_within(strips, ts_share(strips.count, machine->pes_per_cluster, pe));
            ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                           "worker_%" PRId64 "_%" PRId64, cluster, pe);
        }
    }
    offer_fusion(plan, all);
}

static void work_in_place(ts_task *task, const void *loop) {
    ts_run_strips_in_place(task, loop);
}

static void plan_stream(ts_plan *plan, Elementwise work) {
    int64_t count = ts_choose(plan, "mapping.r", ts_smaller(8, ts_machine_of(plan)->tiles));
    int64_t chunk = ts_divide_up(work.output.rows * work.output.columns, 4 * count);
    ts_strip_loop whole = loop_over(plan, all_bands(work, chunk));
    ts_strip_loop *loops = ts_host_memory(plan, count, sizeof *loops);
    for (int64_t i = 0; i < ts_smaller(count, whole.strips.count); i++) {
        loops[i] = whole;
        loops[i].strips = ts_share(whole.strips.count, count, i);
        ts_task_new(plan, (ts_task_def){work_in_place, &loops[i], .role = TS_MEMORY},
                    "worker_%" PRId64, i);
    }
}

void elementwise_plan(ts_plan *plan, Elementwise work) {
    bool is_blocked = ts_integer(plan, "mapping.style");
    if (is_blocked)
        plan_blocked(plan, work);
    else
        plan_stream(plan, work);
}
