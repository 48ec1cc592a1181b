// The data-parallel blur. Each cluster has a band of rows, and a strip is a chunk of those, of
// whose columns each PE takes a share. The schedules differ in the temporary:
//
//   two-pass   image > across > W x (H + 2), in the scratchpads if it fits, else DDR > down > out
//   chunked    image > across > W x (chunk + 2), in each scratchpad > down > out
#include "kernels/blur/blur.h"

#include "kernels/common/sizes.h"
#include "models/include/tilesim_strips.h"

#include <inttypes.h>

typedef struct {
    Blur blur;
    bool is_chunked, is_resident; // resident: the two-pass temporary is in the scratchpads
    int64_t chunk, panel;         // a strip's rows and columns
    int64_t buffers;
    int64_t teams, team_size;
    ts_barrier *everyone;
} Blocking;

typedef struct Band {
    const Blocking *blocking;
    ts_span rows;
    ts_buffer *temporary; // of two passes, in its scratchpad; or NULL
    const struct Band *below;
} Band;

// One loop over some rows of a band. A strip reads so many more rows and columns than it writes.
typedef struct {
    const Band *band;
    ts_span rows;
    int64_t extra_rows, extra_columns;
} Pass;

static int64_t panel_count(const Blocking *blocking) {
    return ts_divide_up(blocking->blur.width, blocking->panel);
}

static ts_region region_of(const void *context, int64_t number) {
    const Pass *pass = context;
    const Blocking *blocking = pass->band->blocking;
    ts_span rows = ts_piece(pass->rows.count, blocking->chunk, number / panel_count(blocking));
    return (ts_region){ts_within(pass->rows, rows), ts_piece(blocking->blur.width, blocking->panel,
                                                             number % panel_count(blocking))};
}

static ts_region with_halo(const ts_strip *strip) {
    const Pass *pass = strip->context;
    ts_region region = strip->region;
    region.rows.count += pass->extra_rows;
    region.columns.count += pass->extra_columns;
    return region;
}

// The sum of each word and the two that are `apart` and twice that further on, times a factor.
static void mean_of_three(ts_task *task, ts_view to, ts_view from, int64_t apart, double factor) {
    ts_word sum;
    ts_step steps[] = {
        TS_STEP(TS_ADD, ts_reg(&sum), ts_in(from), ts_in(ts_shifted(from, apart))),
        TS_STEP(TS_ADD, ts_reg(&sum), ts_reg(&sum), ts_in(ts_shifted(from, 2 * apart))),
        TS_STEP(TS_MUL, ts_in(to), ts_reg(&sum), ts_each(ts_constant(task, factor))),
    };
    ts_stream(task, to.count[0] * to.count[1], steps, TS_COUNT(steps));
}

// The PE's own columns of a patch's first rows.
static ts_view share_of(const ts_strip *strip, ts_patch patch, int64_t rows) {
    ts_span columns = ts_share(strip->region.columns.count, strip->members, strip->member);
    return ts_patch_view(ts_crop(patch, (ts_span){0, rows}, columns));
}

// The strip's place in its band's resident temporary.
static ts_patch resident_part(const ts_strip *strip) {
    const Band *band = ((const Pass *)strip->context)->band;
    ts_patch whole =
        ts_dense(band->temporary, band->rows.count + BLUR_BORDER, band->blocking->blur.width, 1);
    ts_span rows = {strip->region.rows.first - band->rows.first, strip->region.rows.count};
    return ts_crop(whole, rows, strip->region.columns);
}

static void across(ts_task *task, const ts_strip *strip, ts_patch to, int64_t rows) {
    const Blur *blur = &((const Pass *)strip->context)->band->blocking->blur;
    mean_of_three(task, share_of(strip, to, rows), share_of(strip, strip->inputs[0], rows), 1,
                  blur->across_factor);
}

static void down(ts_task *task, const ts_strip *strip, ts_patch from) {
    const Blur *blur = &((const Pass *)strip->context)->band->blocking->blur;
    int64_t rows = strip->region.rows.count;
    mean_of_three(task, share_of(strip, strip->output, rows), share_of(strip, from, rows),
                  from.pitch, blur->down_factor);
}

static void blur_across(ts_task *task, ts_strip *strip) {
    ts_patch to = strip->output.buffer ? strip->output : resident_part(strip);
    across(task, strip, to, strip->region.rows.count);
}

static void blur_down(ts_task *task, ts_strip *strip) {
    down(task, strip, strip->inputs[0].buffer ? strip->inputs[0] : resident_part(strip));
}

static void blur_both_ways(ts_task *task, ts_strip *strip) {
    int64_t tall = strip->region.rows.count + BLUR_BORDER;
    ts_patch between = ts_dense(strip->scratch[0], tall, strip->region.columns.count, 1);
    across(task, strip, between, tall);
    down(task, strip, between);
}

static int64_t between_numbers(const void *context, int64_t rows, int64_t columns) {
    (void)context;
    return (rows + BLUR_BORDER) * columns;
}

static void make_two_passes(ts_task *task, const ts_member *member) {
    const Band *band = ((const Pass *)member->context)->band;
    const Blocking *blocking = band->blocking;
    ts_run_strips(task, member, 0);
    ts_barrier_wait(task, blocking->everyone);
    // The pass down needs the first rows of the band below.
    if (blocking->is_resident && band->below && member->index == 0) {
        int64_t width = blocking->blur.width, words = BLUR_BORDER * width;
        ts_view border = ts_range(band->temporary, band->rows.count * width, words);
        ts_dma_wait(task, ts_dma_start(task, border, ts_range(band->below->temporary, 0, words)));
    }
    ts_run_strips(task, member, 1);
}

static int64_t band_rows(const Blocking *blocking) {
    return ts_divide_up(blocking->blur.height, blocking->teams);
}

static int64_t temporary_words(const Blocking *blocking) {
    if (blocking->is_chunked)
        return (blocking->chunk + BLUR_BORDER) * blocking->panel;
    return blocking->is_resident ? (band_rows(blocking) + BLUR_BORDER) * blocking->blur.width : 0;
}

static int64_t in_words(const Blocking *blocking) {
    return (blocking->chunk + BLUR_BORDER) * (blocking->panel + BLUR_BORDER);
}

// Whether a temporary in DDR passes through the same rooms as the image and the result.
static bool shares_rooms(const Blur *blur) {
    return blur->type == blur->temporary_type &&
           ts_buffer_type(blur->blurred) == blur->temporary_type;
}

static bool fits(const Blocking *blocking, const ts_machine *machine) {
    enum { ALIGNMENT_WORDS = 128 };
    const Blur *blur = &blocking->blur;
    int64_t in = in_words(blocking), out = blocking->chunk * blocking->panel;
    int64_t rooms = ts_words_of(blur->type, in) + ts_words_of(ts_buffer_type(blur->blurred), out);
    if (!blocking->is_chunked && !blocking->is_resident)
        rooms = ts_words_of(blur->temporary_type, in + out) + (shares_rooms(blur) ? 0 : rooms);
    return blocking->buffers * rooms +
               ts_words_of(blur->temporary_type, temporary_words(blocking)) + ALIGNMENT_WORDS <=
           machine->scratchpad_words;
}

// Rows are cut into panels only where even a few whole ones would not fit.
static void size_strips(ts_plan *plan, Blocking *blocking) {
    enum { FEW_ROWS = 4, MANY_ROWS = 32 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t band = band_rows(blocking);
    blocking->chunk = ts_smaller(FEW_ROWS, band);
    blocking->panel = blocking->blur.width;
    blocking->is_resident = !blocking->is_chunked;
    blocking->is_resident &= fits(blocking, machine);
    while (blocking->panel > 1 && !fits(blocking, machine))
        blocking->panel = ts_divide_up(blocking->panel, 2);
    blocking->chunk = ts_smaller(MANY_ROWS, band);
    while (blocking->chunk > 1 && !fits(blocking, machine))
        blocking->chunk--;
    int64_t even = size_of_even_pieces(band, blocking->chunk);
    blocking->chunk = ts_smaller(ts_choose(plan, "mapping.chunk", even), band);
    blocking->is_resident &= fits(blocking, machine);
}

static ts_strip_loop loop_of(ts_plan *plan, Pass pass, ts_patch from, ts_patch to,
                             void (*compute)(ts_task *task, ts_strip *strip)) {
    const Blocking *blocking = pass.band->blocking;
    Pass *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = pass;
    return (ts_strip_loop){
        .context = kept,
        .inputs = {{"rows in", from, .needs = with_halo}},
        .output = {"rows out", .whole = to},
        .region = region_of,
        .strips = {0, ts_divide_up(pass.rows.count, blocking->chunk) * panel_count(blocking)},
        .compute = compute,
    };
}

static ts_strip_loop chunked_loop(ts_plan *plan, const Band *band) {
    Pass pass = {band, band->rows, BLUR_BORDER, BLUR_BORDER};
    ts_strip_loop loop = loop_of(plan, pass, ts_tensor_patch(plan, "image"),
                                 ts_tensor_patch(plan, "blurred"), blur_both_ways);
    loop.scratch[0] =
        (ts_strip_scratch){"temporary", band->blocking->blur.temporary_type, between_numbers};
    return loop;
}

// Both schedules give the same values, and the chunked one needs no whole temporary.
static void offer_fusion(ts_plan *plan, const Band *any) {
    static const char *const unused_keys[] = {"schedule", "chunk", "buffers", NULL};
    ts_fusion fusion = {chunked_loop(plan, any), .is_for_team = true, .unused_keys = unused_keys};
    fusion.loop.height = fusion.loop.width = 1;
    ts_offer_fusion(plan, fusion);
}

// `between` is the temporary in DDR, or has no buffer.
static void plan_band(ts_plan *plan, Band *band, int64_t cluster, ts_patch between) {
    const Blocking *blocking = band->blocking;
    ts_patch image = ts_tensor_patch(plan, "image"), blurred = ts_tensor_patch(plan, "blurred");
    ts_strip_loop loops[2];
    ts_team_def def = {loops, 1, cluster, .buffers = blocking->buffers};
    if (blocking->is_chunked) {
        loops[0] = chunked_loop(plan, band);
    } else {
        ts_span tall = {band->rows.first, band->rows.count + (band->below ? 0 : BLUR_BORDER)};
        loops[0] = loop_of(plan, (Pass){band, tall, 0, BLUR_BORDER}, image, between, blur_across);
        loops[1] =
            loop_of(plan, (Pass){band, band->rows, BLUR_BORDER, 0}, between, blurred, blur_down);
        def.loop_count = 2;
        def.run = make_two_passes;
    }
    ts_team *team = ts_team_new(plan, def, blocking->team_size, "worker_%" PRId64, cluster);
    for (int64_t i = 0; i < blocking->team_size; i++)
        ts_barrier_join(blocking->everyone, ts_team_task(team, i));
    if (blocking->is_resident)
        band->temporary = ts_local_new_of(plan, ts_team_task(team, 0), "temporary",
                                          blocking->blur.temporary_type, temporary_words(blocking));
}

void blur_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Blocking *blocking = ts_host_memory(plan, 1, sizeof *blocking);
    Blur blur = blur_of(plan);
    *blocking = (Blocking){
        blur,
        .is_chunked = ts_integer(plan, "mapping.schedule"),
        .buffers = ts_integer(plan, "mapping.buffers"),
        // Each band holds the border of the one above it.
        .teams = ts_smaller(machine->clusters, ts_larger(blur.height / BLUR_BORDER, 1)),
        .team_size = ts_smaller(machine->pes_per_cluster, ts_divide_up(blur.width, 8)),
        .everyone = ts_barrier_new(plan, "pass"),
    };
    size_strips(plan, blocking);
    int64_t whole_words = blur.width * (blur.height + BLUR_BORDER), chunks = 0;
    ts_buffer *in_ddr = temporary_words(blocking)
                            ? NULL
                            : ts_global_new_of(plan, "temporary", blur.temporary_type, whole_words);
    Band *bands = ts_host_memory(plan, blocking->teams, sizeof *bands);
    for (int64_t i = 0; i < blocking->teams; i++) {
        bands[i] = (Band){blocking, ts_share(blur.height, blocking->teams, i),
                          .below = i + 1 < blocking->teams ? &bands[i + 1] : NULL};
        plan_band(plan, &bands[i], i, ts_dense(in_ddr, blur.height + BLUR_BORDER, blur.width, 1));
        chunks +=
            blocking->is_chunked ? ts_divide_up(bands[i].rows.count, blocking->chunk) : i == 0;
    }
    offer_fusion(plan, bands);
    ts_metric(plan, "working_set_bytes",
              (double)ts_bytes_of(blur.temporary_type,
                                  blocking->is_chunked ? temporary_words(blocking) : whole_words));
    ts_metric(plan, "repeated_operations",
              (double)((chunks - 1) * BLUR_BORDER * blur.width * BLUR_MEAN_OPERATIONS));
}
