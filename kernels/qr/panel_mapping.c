// Lays out the panels of panels.h. Each of the matrices that are factored at a time has a crew of
// clusters, which takes its part of the batch in turn. A tall matrix has too few columns to share,
// so each cluster first factors a band of its rows alone, and all then factor the stack of the
// bands' r.
#include "kernels/qr/panels.h"

#include <inttypes.h>

typedef struct {
    Qr tensors;
    // The panels work in place, in float32. So a tensor of 16 bits has a copy of one matrix here.
    Qr floats;
    ts_span matrices;
    int64_t first_cluster;
    Factorisation whole;
} Crew;

typedef struct {
    const Crew *crew;
    PanelPe whole, band; // the second has no factorisation unless the matrix is tall
} Parts;

// Each PE of the crew converts its share of a matrix.
static void convert(ts_task *task, const PanelPe *pe, ts_view to, ts_view from) {
    const Factorisation *problem = pe->problem;
    int64_t members = problem->blocking.members;
    ts_span share = ts_share(to.count[0], problem->clusters * members,
                             pe->cluster_index * members + pe->member.index);
    ts_copy(task, ts_range(to.buffer, to.offset + share.first, share.count),
            ts_range(from.buffer, from.offset + share.first, share.count));
    ts_barrier_wait(task, problem->barrier);
}

static ts_view words_of(const Qr *qr, ts_buffer *tensor, int64_t index) {
    int64_t words = (tensor == qr->r ? qr->n : qr->m) * qr->n * qr->width;
    return ts_range(tensor, index * words, words);
}

// The same PE, at work on another matrix of the batch.
static PanelPe moved_to(PanelPe pe, int64_t index, Factorisation *moved) {
    if (!pe.problem)
        return pe;
    *moved = *pe.problem;
    moved->a.first_row += index * moved->a.batch_rows;
    moved->r.first_row += index * moved->r.batch_rows;
    moved->q.first_row += index * moved->q.batch_rows;
    pe.problem = moved;
    return pe;
}

static void factor(ts_task *task, PanelPe whole, PanelPe band) {
    if (band.problem) {
        panels_factor(task, &band);
        ts_barrier_wait(task, whole.problem->barrier);
    }
    panels_factor(task, &whole);
    if (!whole.problem->qr.q)
        return;
    panels_form_q(task, &whole);
    if (band.problem)
        panels_form_q(task, &band);
}

static void work(ts_task *task, const void *arguments) {
    const Parts *parts = arguments;
    const PanelPe *pe = &parts->whole;
    const Qr *tensors = &parts->crew->tensors, *floats = &parts->crew->floats;
    for (int64_t i = parts->crew->matrices.first; i < ts_end(parts->crew->matrices); i++) {
        if (floats->a != tensors->a)
            convert(task, pe, words_of(floats, floats->a, 0), words_of(tensors, tensors->a, i));
        Factorisation whole, band;
        factor(task, moved_to(parts->whole, i, &whole), moved_to(parts->band, i, &band));
        // Its barrier also tells that every band of q is there.
        if (floats->r != tensors->r)
            convert(task, pe, words_of(tensors, tensors->r, i), words_of(floats, floats->r, 0));
        if (floats->q != tensors->q)
            convert(task, pe, words_of(tensors, tensors->q, i), words_of(floats, floats->q, 0));
    }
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
    int64_t width = problem->qr.width, products = blocking_products(&problem->blocking) * width;
    Member member = {team, .index = index};
    member.products = ts_local_new(plan, task, "products", products);
    member.parts =
        ts_local_new(plan, task, "parts", blocking_part_words(&problem->blocking, width));
    member.row = ts_local_new(plan, task, "row", team->panel * width);
    return member;
}

static void plan_cluster(ts_plan *plan, const Crew *crew, Factorisation *band, int64_t index) {
    const Factorisation *whole = &crew->whole;
    const Blocking *blocking = &whole->blocking;
    int64_t number = crew->first_cluster + index;
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    cluster->team = (Team){whole->qr, blocking->panel, blocking->members,
                           .barrier = ts_barrier_new(plan, "cluster")};
    if (band)
        band->barrier = cluster->team.barrier;
    Parts *parts = ts_host_memory(plan, blocking->members, sizeof *parts);
    for (int64_t i = 0; i < blocking->members; i++) {
        ts_task *task =
            ts_task_new(plan, (ts_task_def){work, &parts[i], .place = ts_in_cluster(number)},
                        "worker_%" PRId64 "_%" PRId64, number, i);
        ts_barrier_join(cluster->team.barrier, task);
        ts_barrier_join(whole->barrier, task);
        if (i == 0)
            plan_shared_buffers(plan, blocking, cluster, task);
        Member member = member_new(plan, whole, &cluster->team, task, i);
        parts[i] = (Parts){crew, {whole, cluster, index, member}, {band, cluster, 0, member}};
    }
}

static Matrix matrix_new(ts_plan *plan, const Qr *qr, const char *name, int64_t rows) {
    return (Matrix){.buffer = ts_global_new(plan, name, rows * qr->n * qr->width)};
}

static Matrix in_float32(ts_plan *plan, const Qr *qr, ts_buffer *tensor, int64_t rows) {
    if (tensor && ts_buffer_type(tensor) != TS_FLOAT32)
        return matrix_new(plan, qr, "copy in float32", rows);
    return (Matrix){tensor, .batch_rows = rows};
}

static Matrix from_row(Matrix matrix, int64_t row) {
    matrix.first_row += row;
    return matrix;
}

static void add_working_room(ts_plan *plan, Factorisation *problem) {
    problem->rest = matrix_new(plan, &problem->qr, "rest of a",
                               problem->qr.n > problem->blocking.panel ? problem->rows : 0);
    problem->saved = ts_global_new(plan, "reflections", panels_saved_words(problem));
}

// The stack's q is a stack of triangles, one for each band's q to be multiplied by.
static Factorisation *band_new(ts_plan *plan, const Factorisation *tall, const Factorisation *stack,
                               int64_t index) {
    const Qr *qr = &tall->qr;
    ts_span rows = ts_share(qr->m, tall->clusters, index);
    Factorisation *band = ts_host_memory(plan, 1, sizeof *band);
    *band = (Factorisation){*qr,
                            tall->blocking,
                            rows.count,
                            1,
                            .a = from_row(tall->a, rows.first),
                            .r = from_row(stack->a, index * qr->n),
                            .q = from_row(tall->q, rows.first),
                            .top_of_q = from_row(stack->q, index * qr->n)};
    add_working_room(plan, band);
    return band;
}

static void plan_crew(ts_plan *plan, const PanelLayout *layout, int64_t index) {
    Qr qr = qr_of(plan);
    Factorisation problem = {qr, layout->blocking, qr.m, layout->clusters,
                             .barrier = ts_barrier_new(plan, "panel")};
    problem.a = in_float32(plan, &qr, qr.a, qr.m);
    problem.r = in_float32(plan, &qr, qr.r, qr.n);
    problem.q = in_float32(plan, &qr, qr.q, qr.m);
    Qr floats = {1, qr.m, qr.n, qr.width, problem.a.buffer, problem.r.buffer, problem.q.buffer};

    Crew *crew = ts_host_memory(plan, 1, sizeof *crew);
    *crew = (Crew){qr, floats, ts_share(qr.batch, layout->crews, index), index * layout->clusters,
                   problem};
    Factorisation *whole = &crew->whole;
    if (layout->has_bands) {
        whole->rows = layout->clusters * qr.n;
        whole->a = matrix_new(plan, &qr, "stack of r", whole->rows);
        whole->q = matrix_new(plan, &qr, "q of the stack", qr.q ? whole->rows : 0);
    }
    add_working_room(plan, whole);
    for (int64_t i = 0; i < layout->clusters; i++)
        plan_cluster(plan, crew, layout->has_bands ? band_new(plan, &problem, whole, i) : NULL, i);
}

void qr_plan_panels(ts_plan *plan, const PanelLayout *layout) {
    for (int64_t i = 0; i < layout->crews; i++)
        plan_crew(plan, layout, i);
}
