// The data-parallel QR, by the panels of panels.h. A tall matrix has too few columns to share, so
// each cluster first factors a band of its rows alone, and all then factor the stack of the bands'
// r.
#include "kernels/qr/panels.h"

#include <inttypes.h>

typedef struct {
    PanelPe whole, band; // the second has no factorisation unless the matrix is tall
} Parts;

static void work(ts_task *task, const void *arguments) {
    const Parts *parts = arguments;
    if (parts->band.problem) {
        panels_factor(task, &parts->band);
        ts_barrier_wait(task, parts->whole.problem->barrier);
    }
    panels_factor(task, &parts->whole);
    if (!parts->whole.problem->qr.q)
        return;
    panels_form_q(task, &parts->whole);
    if (parts->band.problem)
        panels_form_q(task, &parts->band);
}

// 1, unless the stack would be much shorter than the matrix.
static int64_t bands_of(const ts_machine *machine, const Qr *qr) {
    enum { LEAST_HEIGHTS = 4, LEAST_ROWS = 128 };
    bool is_tall = qr->m >= machine->clusters * ts_larger(LEAST_HEIGHTS * qr->n, LEAST_ROWS);
    return is_tall ? machine->clusters : 1;
}

static int64_t product_words(const Blocking *blocking, int64_t width) {
    return blocking->panel * ts_divide_up(blocking->slab, blocking->members) * width;
}

// The most rows in a chunk that leave room for all else, and to align each buffer.
static int64_t room_for_rows(const ts_machine *machine, const Blocking *blocking, int64_t width) {
    int64_t row = blocking->panel * width, slab_row = blocking->slab * width;
    int64_t member = (2 * width - 1) * product_words(blocking, width) + 2 * row + width + 1 + 3 * 8;
    int64_t others = blocking->members * member + blocking->panel * row + PANELS_ZERO_WORDS + 9 * 8;
    return (machine->scratchpad_words - others) / (2 * row + blocking->buffers * slab_row) -
           blocking->panel;
}

// A wider panel needs less of DDR, but more work that every cluster repeats. A wider slab needs
// less of the banks, but leaves more PEs idle in the last round.
static Blocking blocking_for(ts_plan *plan, const Qr *qr, int64_t rows) {
    enum {
        PANEL_WORDS = 16,
        WIDE_PANELS_FROM = 768,
        LEAST_SLAB = 16,
        ROUNDS = 6,
        MOST_COLUMNS = 8
    };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t members = ts_smaller(machine->pes_per_cluster, qr->m);
    int64_t columns = ts_smaller(qr->n / (machine->tiles * ROUNDS), MOST_COLUMNS);
    columns = ts_larger(columns, ts_divide_up(LEAST_SLAB, members));
    int64_t panel = PANEL_WORDS / qr->width * (qr->n < WIDE_PANELS_FROM ? 1 : 2);
    Blocking blocking = {members, ts_integer(plan, "mapping.buffers"), ts_smaller(panel, qr->n),
                         .slab = ts_smaller(columns * members, qr->n)};
    while (blocking.slab > 1 &&
           room_for_rows(machine, &blocking, qr->width) < ts_smaller(4 * blocking.panel, rows)) {
        blocking.panel = ts_divide_up(blocking.panel, 2);
        blocking.slab = ts_divide_up(blocking.slab, 2);
    }
    blocking.panel = ts_smaller(ts_choose(plan, "mapping.block", blocking.panel), qr->n);
    int64_t below = ts_larger(rows - blocking.panel, 1);
    int64_t chunks =
        ts_divide_up(below, ts_larger(room_for_rows(machine, &blocking, qr->width), 1));
    blocking.chunk =
        ts_smaller(ts_choose(plan, "mapping.chunk", ts_divide_up(below, chunks)), below);
    return blocking;
}

static void plan_shared_buffers(ts_plan *plan, const Blocking *blocking, Cluster *cluster,
                                ts_task *owner) {
    Team *team = &cluster->team;
    int64_t width = team->qr.width, row = blocking->panel * width;
    team->y = ts_local_new(plan, owner, "panel", panels_panel_words(blocking, width));
    team->v = ts_local_new(plan, owner, "reflections", panels_panel_words(blocking, width));
    team->triangle = ts_local_new(plan, owner, "triangle", blocking->panel * row);
    team->squares = ts_local_new(plan, owner, "squares", team->members);
    team->partials = ts_local_new(plan, owner, "partial sums", team->members * row);
    team->one = ts_local_new(plan, owner, "one", 1);
    cluster->zeros = ts_local_new(plan, owner, "zeros", PANELS_ZERO_WORDS);
    for (int64_t slot = 0; slot < blocking->buffers; slot++)
        cluster->slabs[slot] = ts_local_new(
            plan, owner, "slab", (blocking->panel + blocking->chunk) * blocking->slab * width);
}

static Member member_new(ts_plan *plan, const Factorisation *problem, const Team *team,
                         ts_task *task, int64_t index) {
    int64_t width = problem->qr.width, products = product_words(&problem->blocking, width);
    Member member = {team, .index = index};
    member.products = ts_local_new(plan, task, "products", products);
    member.parts = ts_local_new(plan, task, "parts", 2 * (width - 1) * products);
    member.row = ts_local_new(plan, task, "row", (team->panel + 1) * width);
    return member;
}

static void plan_cluster(ts_plan *plan, const Factorisation *whole, Factorisation *band,
                         int64_t index) {
    const Blocking *blocking = &whole->blocking;
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    cluster->team = (Team){whole->qr, blocking->panel, blocking->members,
                           .barrier = ts_barrier_new(plan, "cluster")};
    if (band)
        band->barrier = cluster->team.barrier;
    Parts *parts = ts_host_memory(plan, blocking->members, sizeof *parts);
    for (int64_t i = 0; i < blocking->members; i++) {
        ts_task *task =
            ts_task_new(plan, (ts_task_def){work, &parts[i], .place = ts_in_cluster(index)},
                        "worker_%" PRId64 "_%" PRId64, index, i);
        ts_barrier_join(cluster->team.barrier, task);
        ts_barrier_join(whole->barrier, task);
        if (i == 0)
            plan_shared_buffers(plan, blocking, cluster, task);
        Member member = member_new(plan, whole, &cluster->team, task, i);
        parts[i] = (Parts){{whole, cluster, index, member}, {band, cluster, 0, member}};
    }
}

static Matrix matrix_new(ts_plan *plan, const Qr *qr, const char *name, int64_t rows) {
    return (Matrix){.buffer = ts_global_new(plan, name, rows * qr->n * qr->width)};
}

static Factorisation *factorisation_new(ts_plan *plan, Factorisation problem) {
    Factorisation *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = problem;
    kept->rest = matrix_new(plan, &problem.qr, "rest of a",
                            problem.qr.n > problem.blocking.panel ? problem.rows : 0);
    kept->saved = ts_global_new(plan, "reflections", panels_saved_words(kept));
    return kept;
}

// The stack's q is a stack of triangles, one for each band's q to be multiplied by.
static Factorisation *band_new(ts_plan *plan, const Factorisation *whole, int64_t index) {
    const Qr *qr = &whole->qr;
    ts_span rows = ts_share(qr->m, whole->clusters, index);
    return factorisation_new(
        plan, (Factorisation){*qr, whole->blocking, rows.count, 1, .a = {qr->a, rows.first},
                              .r = {whole->a.buffer, index * qr->n}, .q = {qr->q, rows.first},
                              .top_of_q = {whole->q.buffer, index * qr->n}});
}

void qr_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Qr qr = qr_of(plan);
    int64_t bands = bands_of(machine, &qr);
    Factorisation problem = {qr,
                             blocking_for(plan, &qr, ts_divide_up(qr.m, bands)),
                             qr.m,
                             .a.buffer = qr.a,
                             .r.buffer = qr.r,
                             .q.buffer = qr.q,
                             .barrier = ts_barrier_new(plan, "panel")};
    int64_t slabs =
        ts_divide_up(qr.q ? qr.n : qr.n - problem.blocking.panel, problem.blocking.slab);
    problem.clusters = ts_larger(ts_smaller(machine->clusters, slabs), bands);
    if (bands > 1) {
        problem.rows = bands * qr.n;
        problem.a = matrix_new(plan, &qr, "stack of r", problem.rows);
        problem.q = matrix_new(plan, &qr, "q of the stack", qr.q ? problem.rows : 0);
    }
    const Factorisation *whole = factorisation_new(plan, problem);
    for (int64_t i = 0; i < whole->clusters; i++)
        plan_cluster(plan, whole, bands > 1 ? band_new(plan, whole, i) : NULL, i);
}
