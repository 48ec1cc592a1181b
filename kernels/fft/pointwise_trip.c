// A trip that weighs or untangles the points of long transforms. The tensors are matrices of
// `inner` columns, and a strip is a piece of one of the step's runs. It has one region to write, so
// an untangling makes the mirror image's results in the next strip, from the inputs that it has
// kept.
#include "kernels/fft/trip.h"

enum { POINTS, FACTORS, WINDOW, MIRROR };

typedef struct {
    Leg leg;
    Run runs[FFT_MAX_RUNS];
    int64_t samples;        // rows of `from` for each point: 2 if they are packed
    int64_t height, width;  // of a strip
    int64_t across, strips; // of the columns, and of all the runs
} Cut;

typedef struct {
    int64_t transform; // its index along the outer axes
    Run run;
    ts_span columns;
} Place;

static int64_t moved(int64_t place, int64_t by) {
    return place == NOWHERE ? NOWHERE : place + by;
}

static Run piece_of(Run run, ts_span piece) {
    return (Run){piece.count, moved(run.from, piece.first), moved(run.to, piece.first),
                 moved(run.mirror_from, -piece.first), moved(run.mirror_to, -piece.first)};
}

// Those of a run, in one transform.
static int64_t strips_of(const Cut *cut, const Run *run) {
    return ts_divide_up(run->count, cut->height) * cut->across * (1 + (run->mirror_to != NOWHERE));
}

static Place place_of(const Trip *trip, int64_t number) {
    const Cut *cut = trip->cut;
    const Run *run = cut->runs;
    int64_t index = number % cut->strips;
    for (; index >= strips_of(cut, run); run++)
        index -= strips_of(cut, run);
    int64_t targets = 1 + (run->mirror_to != NOWHERE), piece = index / targets;
    Place place = {number / cut->strips,
                   piece_of(*run, ts_piece(run->count, cut->height, piece / cut->across)),
                   ts_piece(trip->fft->inner, cut->width, piece % cut->across)};
    if (index % targets)
        place.run.to = NOWHERE;
    return place;
}

static ts_span upwards(const Run *run, int64_t first, int64_t rows_each) {
    return first == NOWHERE ? (ts_span){0} : (ts_span){first * rows_each, run->count * rows_each};
}

static ts_span downwards(const Run *run, int64_t last) {
    return (ts_span){last - run->count + 1, run->count};
}

static ts_region in_transform(const Place *place, int64_t length, ts_span rows) {
    return (ts_region){{place->transform * length + rows.first, rows.count}, place->columns};
}

static ts_region results_of(const void *context, int64_t number) {
    const Cut *cut = ((const Trip *)context)->cut;
    Place place = place_of(context, number);
    const Run *run = &place.run;
    ts_span rows = run->to == NOWHERE ? downwards(run, run->mirror_to) : upwards(run, run->to, 1);
    return in_transform(&place, cut->leg.step.writes, rows);
}

static const Cut *cut_of(const ts_strip *strip) {
    return ((const Trip *)strip->context)->cut;
}

static ts_region points_needed(const ts_strip *strip) {
    const Cut *cut = cut_of(strip);
    Place place = place_of(strip->context, strip->number);
    return in_transform(&place, cut->leg.from_length * cut->samples,
                        upwards(&place.run, place.run.from, cut->samples));
}

static ts_region mirror_needed(const ts_strip *strip) {
    Place place = place_of(strip->context, strip->number);
    return in_transform(&place, cut_of(strip)->leg.from_length,
                        downwards(&place.run, place.run.mirror_from));
}

static ts_region factors_needed(const ts_strip *strip) {
    Run run = place_of(strip->context, strip->number).run;
    return (ts_region){upwards(&run, run.from, 1), {0, 1}};
}

static ts_region window_needed(const ts_strip *strip) {
    Run run = place_of(strip->context, strip->number).run;
    return (ts_region){upwards(&run, run.from, cut_of(strip)->samples), {0, 1}};
}

static void compute(ts_task *task, ts_strip *strip) {
    const Trip *trip = strip->context;
    const Cut *cut = trip->cut;
    const Step *step = &cut->leg.step;
    Run run = place_of(trip, strip->number).run;
    Points from = points_exchanged_if(points_down(strip->inputs[POINTS], 0), step->is_inverse);
    Points to = points_exchanged_if(points_down(strip->output, 0), step->is_inverse);
    Operands operands = {
        .from = run.from == NOWHERE ? (Points){0} : from,
        .to = run.to == NOWHERE ? (Points){0} : to,
        .window = points_of_table(strip->inputs[WINDOW]),
        .factors = points_of_table(strip->inputs[FACTORS]),
        .mirror_from = points_back_from(points_down(strip->inputs[MIRROR], 0), run.count - 1),
        .mirror_to = run.to == NOWHERE ? points_back_from(to, run.count - 1) : (Points){0},
        .scale = step->scale,
    };
    if (cut->samples == 2) {
        operands.from = points_packed(operands.from);
        operands.window = points_packed(operands.window);
    }
    Block block = {strip->region.columns.count, run.count, 1};
    Member member = {task, trip->fft, strip};
    (step->kind == UNTANGLE ? fft_pass_untangle : fft_pass_weigh)(&member, block, &operands);
}

static const Cut *cut_new(ts_plan *plan, const Fft *fft, const Leg *leg, int64_t points) {
    Cut *cut = ts_host_memory(plan, 1, sizeof *cut);
    *cut = (Cut){*leg, .samples = leg->from == fft->x && fft_is_packed(fft) ? 2 : 1,
                 .width = ts_smaller(fft->inner, points)};
    cut->height = points / cut->width;
    cut->across = ts_divide_up(fft->inner, cut->width);
    fft_runs_of(&leg->step, cut->runs);
    for (int i = 0; i < FFT_MAX_RUNS; i++)
        cut->strips += strips_of(cut, &cut->runs[i]);
    return cut;
}

static ts_patch factors_of(ts_plan *plan, const Fft *fft, const Step *step) {
    if (!step->factors)
        return (ts_patch){0};
    double *words = ts_host_memory(plan, 2 * fft->padded, sizeof *words);
    int64_t count = fft_write_factors(plan, fft, step->factors, words);
    return ts_dense(ts_table_new_of(plan, "factors", fft->work_type, words, 2 * count), count, 1,
                    2);
}

Trip fft_pointwise_trip(ts_plan *plan, const Fft *fft, const Leg *leg, int64_t chunk) {
    // A strip has more inputs than a transform's, in about the same room.
    const Cut *cut = cut_new(plan, fft, leg, chunk / 2);
    int64_t parts = leg->from == fft->x && fft->real ? 1 : 2;
    ts_patch from =
        ts_dense(leg->from, fft->outer * leg->from_length * cut->samples, fft->inner, parts);
    ts_strip_loop loop = {
        .inputs = {[POINTS] = {"points", from, .needs = points_needed},
                   [FACTORS] = {"factors", factors_of(plan, fft, &leg->step),
                                .needs = factors_needed},
                   [WINDOW] = {"window", ts_dense(leg->window, fft->n, 1, 1),
                               .needs = window_needed},
                   [MIRROR] = {"mirror", leg->step.kind == UNTANGLE ? from : (ts_patch){0},
                               .needs = mirror_needed}},
        .output = {"points",
                   .whole = ts_dense(leg->to, fft->outer * leg->step.writes, fft->inner, 2)},
        .region = results_of,
        .strips = {0, fft->outer * cut->strips},
        .compute = compute,
    };
    int64_t height = ts_smaller(cut->height, leg->step.writes);
    return (Trip){fft, loop, height * cut->width, .cut = cut};
}
