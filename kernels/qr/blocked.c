// Chooses the layout of the data-parallel QR: of those that fit the scratchpad and agree with the
// user's keys, the one with the least estimated time.
#include "kernels/common/given_keys.h"
#include "kernels/qr/estimate.h"

#include <inttypes.h>
#include <math.h>

typedef enum { STRIPS, PANELS } Schedule;

static const char *const strip_keys[] = {"mapping.team"};
static const char *const panel_keys[] = {"mapping.block", "mapping.chunk", "mapping.concurrent"};

// The user's value of a key alone, or else all from 1 to `most`.
static ts_span values_of(ts_plan *plan, const char *key, int64_t most) {
    int64_t given = ts_given_or(plan, key, 0);
    return given ? (ts_span){given, 1} : (ts_span){1, most};
}

// The next of some values up to `most`, which grow by about a half and end with that one.
static int64_t next_size(int64_t size, int64_t most) {
    int64_t next = size + ts_larger(size % 3 ? size / 2 : size / 3, 1);
    return size < most ? ts_smaller(next, most) : most + 1;
}

// ---- Strips ----

typedef struct {
    StripLayout layout;
    double cycles; // infinite if no layout fits
} BestStrips;

// Small matrices travel several at a time, in transfers that are worth their set-up.
static int64_t matrices_in_strip(const Qr *qr, int64_t teams) {
    enum { LEAST_WORDS = 64, LEAST_ROUNDS = 8 };
    int64_t wanted = LEAST_WORDS / (qr->m * qr->n * qr->width);
    return ts_larger(ts_smaller(wanted, qr->batch / (teams * LEAST_ROUNDS)), 1);
}

static StripLayout strips_for(const Estimator *estimator, int64_t team, int64_t buffers) {
    const ts_machine *machine = estimator->machine;
    const Qr *qr = &estimator->qr;
    int64_t in_cluster = machine->pes_per_cluster / team;
    StripLayout layout = {team, .buffers = buffers};
    layout.matrices = matrices_in_strip(qr, machine->clusters * in_cluster);
    in_cluster = ts_smaller(in_cluster, machine->scratchpad_words / qr_strip_words(qr, &layout));
    layout.teams =
        ts_smaller(ts_smaller(machine->clusters * in_cluster, machine->tiles / team), qr->batch);
    return layout;
}

static BestStrips best_strips(ts_plan *plan, const Estimator *estimator) {
    int64_t pes = estimator->machine->pes_per_cluster;
    ts_span teams = values_of(plan, "mapping.team", ts_smaller(pes, estimator->qr.m));
    ts_span buffers = values_of(plan, "mapping.buffers", 2);
    BestStrips best = {.cycles = INFINITY};
    for (int64_t team = teams.first; team < ts_end(teams) && team <= pes; team++) {
        for (int64_t count = buffers.first; count < ts_end(buffers); count++) {
            StripLayout layout = strips_for(estimator, team, count);
            double cycles = layout.teams ? estimate_strips(estimator, &layout) : INFINITY;
            if (cycles < best.cycles)
                best = (BestStrips){layout, cycles};
        }
    }
    return best;
}

_Noreturn static void refuse_strips(ts_plan *plan, const Estimator *estimator) {
    const ts_machine *machine = estimator->machine;
    const Qr *qr = &estimator->qr;
    StripLayout least = {ts_given_or(plan, "mapping.team", 1), 1, 1,
                         .buffers = ts_given_or(plan, "mapping.buffers", 1)};
    if (least.team > machine->pes_per_cluster)
        ts_refuse(plan, "mapping.team",
                  "mapping.team is %" PRId64 ", but a cluster has %" PRId64 " PEs", least.team,
                  machine->pes_per_cluster);
    ts_refuse(plan, "mapping.schedule",
              "a strip of one matrix of %" PRId64 " x %" PRId64 " needs %" PRId64
              " bytes of scratchpad, but there are %" PRId64 " (use schedule: panels)",
              qr->m, qr->n, ts_bytes_of(TS_FLOAT32, qr_strip_words(qr, &least)),
              ts_bytes_of(TS_FLOAT32, machine->scratchpad_words));
}

static void plan_strips(ts_plan *plan, const Estimator *estimator, BestStrips best) {
    if (isinf(best.cycles))
        refuse_strips(plan, estimator);
    ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the schedule of panels");
    ts_choose(plan, "mapping.team", best.layout.team);
    ts_choose(plan, "mapping.buffers", best.layout.buffers);
    qr_plan_strips(plan, &best.layout);
}

// ---- Panels ----

typedef struct {
    PanelLayout layout;
    double cycles; // infinite if no layout fits
} BestPanels;

typedef struct {
    const Estimator *estimator;
    int64_t panel, chunk, crews; // the user's, or 0
    ts_span buffers;
    BestPanels best;
} PanelSearch;

// The most rows in a chunk that leave room for all else, and to align each buffer.
static int64_t room_for_rows(const ts_machine *machine, const Blocking *blocking, int64_t width) {
    int64_t row = blocking->panel * width, slab_row = blocking->slab * width;
    int64_t member = blocking_products(blocking) * width + blocking_part_words(blocking, width) +
                     2 * row + 1 + 3 * 8;
    int64_t others = blocking->members * member + blocking->panel * row + PANELS_ZERO_WORDS + 9 * 8;
    return (machine->scratchpad_words - others) / (2 * row + blocking->buffers * slab_row) -
           blocking->panel;
}

// The first layout is kept even if it does not fit, so that the refusal can give its sizes.
static void try_layout(PanelSearch *search, PanelLayout layout) {
    const Qr *qr = &search->estimator->qr;
    Blocking *blocking = &layout.blocking;
    int64_t rows = ts_divide_up(qr->m, layout.has_bands ? layout.clusters : 1);
    int64_t below = ts_larger(rows - blocking->panel, 1);
    int64_t room = room_for_rows(search->estimator->machine, blocking, qr->width);
    int64_t even_chunk = ts_divide_up(below, ts_divide_up(below, ts_larger(room, 1)));
    blocking->chunk = search->chunk ? ts_smaller(search->chunk, below) : even_chunk;
    double cycles =
        blocking->chunk <= room ? estimate_panels(search->estimator, &layout) : INFINITY;
    if (cycles < search->best.cycles || !search->best.layout.crews)
        search->best = (BestPanels){layout, cycles};
}

// They double, and from a column for each PE on, they give all PEs equally many.
static int64_t next_slab(int64_t slab, int64_t members) {
    return slab < members ? ts_smaller(2 * slab, members) : 2 * slab;
}

// A wider slab needs less of the banks and fewer transfers, but leaves more PEs idle in the last
// round.
static void try_slabs(PanelSearch *search, PanelLayout layout) {
    enum { MOST_COLUMNS = 16 }; // for each PE
    int64_t members = layout.blocking.members;
    int64_t most = ts_smaller(members * MOST_COLUMNS, search->estimator->qr.n);
    for (int64_t slab = 1; slab < 2 * most; slab = next_slab(slab, members)) {
        for (int64_t count = search->buffers.first; count < ts_end(search->buffers); count++) {
            layout.blocking.slab = ts_smaller(slab, most);
            layout.blocking.buffers = count;
            try_layout(search, layout);
        }
    }
}

// A wider panel needs less of DDR, but more work that every cluster repeats.
static void try_panels(PanelSearch *search, PanelLayout layout) {
    enum { MOST_COLUMNS = 64 };
    int64_t most =
        ts_smaller(search->panel ? search->panel : MOST_COLUMNS, search->estimator->qr.n);
    for (int64_t panel = search->panel ? most : 1; panel <= most; panel = next_size(panel, most)) {
        layout.blocking.panel = panel;
        try_slabs(search, layout);
    }
}

static BestPanels best_panels(ts_plan *plan, const Estimator *estimator) {
    const ts_machine *machine = estimator->machine;
    const Qr *qr = &estimator->qr;
    PanelSearch search = {estimator,
                          ts_given_or(plan, "mapping.block", 0),
                          ts_given_or(plan, "mapping.chunk", 0),
                          ts_smaller(ts_given_or(plan, "mapping.concurrent", 0), qr->batch),
                          values_of(plan, "mapping.buffers", 2),
                          .best.cycles = INFINITY};
    PanelLayout layout = {.blocking.members = ts_smaller(machine->pes_per_cluster, qr->m)};
    int64_t all = ts_smaller(machine->clusters, machine->tiles / layout.blocking.members);
    int64_t most = all / ts_larger(search.crews, 1);
    int64_t least = qr_keeps_all_tasks(plan, qr) ? ts_larger(most, 1) : 1;
    for (int64_t size = least; size <= most; size = next_size(size, most)) {
        layout.crews = search.crews ? search.crews : ts_smaller(all / size, qr->batch);
        layout.clusters = size;
        layout.has_bands = false;
        try_panels(&search, layout);
        // The stack must be shorter than the matrix.
        layout.has_bands = size > 1 && qr->m >= 2 * size * qr->n;
        if (layout.has_bands)
            try_panels(&search, layout);
    }
    return search.best;
}

static void plan_panels(ts_plan *plan, const Estimator *estimator, BestPanels best) {
    if (!best.layout.crews)
        ts_refuse(plan, "mapping.concurrent",
                  "%" PRId64
                  " matrices at a time need a cluster each for their panels, but there are %" PRId64
                  " (lower mapping.concurrent)",
                  ts_integer(plan, "mapping.concurrent"), estimator->machine->clusters);
    ts_note_unused(plan, strip_keys, TS_COUNT(strip_keys), "the schedule of strips");
    ts_choose(plan, "mapping.concurrent", best.layout.crews);
    ts_choose(plan, "mapping.block", best.layout.blocking.panel);
    ts_choose(plan, "mapping.chunk", best.layout.blocking.chunk);
    ts_choose(plan, "mapping.buffers", best.layout.blocking.buffers);
    // Once more from those keys, so that a report's mapping gives the report's layout.
    best = best_panels(plan, estimator);
    qr_plan_panels(plan, &best.layout);
    ts_decline_fusion(plan, "its panels update a matrix in DDR (only schedule: strips fuses)");
}

// ---- The choice between them ----

void qr_plan_blocked(ts_plan *plan) {
    // Strips can be fused, so panels must be clearly faster.
    static const double least_gain = 0.05;
    Estimator estimator = {qr_of(plan), ts_machine_of(plan), ts_rates_of(plan)};
    BestStrips strips = best_strips(plan, &estimator);
    BestPanels panels = best_panels(plan, &estimator);
    bool prefers_panels = isinf(strips.cycles) || panels.cycles < (1 - least_gain) * strips.cycles;
    if (any_key_is_given(plan, strip_keys, TS_COUNT(strip_keys)))
        prefers_panels = false;
    else if (any_key_is_given(plan, panel_keys, TS_COUNT(panel_keys)) ||
             qr_keeps_all_tasks(plan, &estimator.qr))
        prefers_panels = true;
    if (ts_choose(plan, "mapping.schedule", prefers_panels ? PANELS : STRIPS) == PANELS)
        plan_panels(plan, &estimator, panels);
    else
        plan_strips(plan, &estimator, strips);
}
