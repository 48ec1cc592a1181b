// A strip is a few short rows, or a piece of a long one. In the blocked style, clusters take bands
// of rows in order, and their PEs go down the rows piece by piece, so that a row which is broadcast
// is fetched once. In the stream style no word is used twice, so there is nothing to pass on, and
// memory tiles do the work where the tensors lie.
#include "kernels/common/bands.h"

#include <inttypes.h>

const ts_parameter bands_mapping[] = {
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
    BandWork work;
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
    const BandWork *work = &bands->work;
    int64_t band = bands->bands.first + number % bands->bands.count;
    ts_span run = ts_piece(work->output.rows, work->run, band / bands_per_run(bands));
    return (ts_region){
        ts_within(run, ts_piece(work->run, bands->height, band % bands_per_run(bands))),
        ts_piece(work->output.columns, bands->width, number / bands->bands.count)};
}

static const BandWork *work_of(const ts_strip *strip) {
    return &((const Bands *)strip->context)->work;
}

static ts_region first_needs(const ts_strip *strip) {
    return work_of(strip)->needs(work_of(strip)->context, 0, strip->region);
}

static ts_region second_needs(const ts_strip *strip) {
    return work_of(strip)->needs(work_of(strip)->context, 1, strip->region);
}

static void compute(ts_task *task, ts_strip *strip) {
    work_of(strip)->compute(task, work_of(strip)->context, strip);
}

static ts_number_type type_of(ts_patch patch) {
    return ts_buffer_type(patch.buffer);
}

// No strip may cut a block of block floating point.
static int64_t block_of(const BandWork *work) {
    return ts_larger(ts_block_of(type_of(work->output)), ts_block_of(type_of(work->inputs[0])));
}

// All of the output, in strips of about `chunk` elements.
static Bands all_bands(BandWork work, int64_t chunk) {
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
    const BandWork *work = &kept->work;
    return (ts_strip_loop){
        .context = kept,
        .inputs = {{"operand", work->inputs[0], .needs = first_needs},
                   {"operand", work->inputs[1], .needs = second_needs}},
        .output = {"result", .whole = work->output},
        .region = region_of,
        .strips = {0, strip_count(kept)},
        .compute = compute,
    };
}

static int64_t default_chunk(const ts_machine *machine, const BandWork *work, int64_t buffers) {
    // Enough strips for each PE to hide most transfers, unless they would be too short to be worth
    // their set-up.
    enum { MOST_WORDS = 1024, LEAST = 128, STRIPS_PER_PE = 8, ALIGNMENT = 8 };
    int64_t elements = work->output.rows * work->output.columns;
    int64_t bytes =
        ts_larger(ts_bytes_of(type_of(work->output), 1), ts_bytes_of(type_of(work->inputs[0]), 1));
    int64_t chunk = MOST_WORDS * ts_larger(4 / bytes, 1);
    while (chunk > LEAST && elements < chunk * STRIPS_PER_PE * machine->tiles)
        chunk /= 2;
    int64_t parts = work->output.parts + work->inputs[0].parts + work->inputs[1].parts;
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

static void plan_blocked(ts_plan *plan, BandWork work) {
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

int64_t bands_choose_tiles(ts_plan *plan) {
    return ts_choose(plan, "mapping.r", ts_smaller(8, ts_machine_of(plan)->tiles));
}

void bands_plan_in_place(ts_plan *plan, const ts_strip_loop *loop, int64_t tiles) {
    ts_strip_loop *loops = ts_host_memory(plan, tiles, sizeof *loops);
    for (int64_t i = 0; i < ts_smaller(tiles, loop->strips.count); i++) {
        loops[i] = *loop;
        loops[i].strips = ts_share(loop->strips.count, tiles, i);
        ts_task_new(plan, (ts_task_def){work_in_place, &loops[i], .role = TS_MEMORY},
                    "worker_%" PRId64, i);
    }
}

static void plan_stream(ts_plan *plan, BandWork work) {
    int64_t tiles = bands_choose_tiles(plan);
    int64_t chunk = ts_divide_up(work.output.rows * work.output.columns, 4 * tiles);
    ts_strip_loop loop = loop_over(plan, all_bands(work, chunk));
    bands_plan_in_place(plan, &loop, tiles);
}

void bands_plan(ts_plan *plan, BandWork work) {
    bool is_blocked = ts_integer(plan, "mapping.style");
    if (is_blocked)
        plan_blocked(plan, work);
    else
        plan_stream(plan, work);
}
