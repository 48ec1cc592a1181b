#include "kernels/qr/panels.h"

// The matrices that hold a step's pivot rows, and its chunk.
typedef struct {
    Matrix pivots, chunk;
} Homes;

typedef struct {
    ts_span pivots; // the panel's columns, and so its pivot rows
    ts_span chunk;
    int64_t number;
    ts_span columns; // to reflect
    Homes from, to;
    bool undoes;
} Step;

static int64_t height_of(const Step *step) {
    return step->pivots.count + step->chunk.count;
}

static int64_t panels_of(const Job *job) {
    return ts_divide_up(job->qr.n, job->blocking.panel);
}

static ts_span pivots_of(const Job *job, int64_t panel) {
    return ts_piece(job->qr.n, job->blocking.panel, panel);
}

static int64_t chunks_of(const Job *job, int64_t panel) {
    int64_t below = job->rows - qr_end(pivots_of(job, panel));
    return ts_larger(ts_divide_up(below, job->blocking.chunk), 1);
}

static int64_t saved_at(const Job *job, int64_t step, int64_t half) {
    return (2 * step + half) * panels_panel_words(&job->blocking, job->qr.width);
}

int64_t panels_saved_words(const Job *job) {
    return job->qr.q ? saved_at(job, panels_of(job) * chunks_of(job, 0), 0) : 0;
}

static Step step_of(const Job *job, int64_t panel, int64_t chunk, bool undoes) {
    ts_span pivots = pivots_of(job, panel), below = qr_between(qr_end(pivots), job->rows);
    Matrix source = panel ? job->rest : job->a;
    return (Step){pivots,
                  ts_within(below, ts_piece(below.count, job->blocking.chunk, chunk)),
                  panel * chunks_of(job, 0) + chunk,
                  qr_between(undoes ? pivots.first : qr_end(pivots), job->qr.n),
                  undoes ? (Homes){job->q, job->q} : (Homes){chunk ? job->r : source, source},
                  undoes ? (Homes){job->q, job->q} : (Homes){job->r, job->rest},
                  undoes};
}

static ts_view patch_of(const Job *job, Matrix matrix, ts_span rows, ts_span columns) {
    rows.first += matrix.first_row;
    return qr_patch(&job->qr, matrix.buffer, job->qr.n, rows, columns);
}

static void start_copy(ts_task *task, ts_view local, ts_view global, bool puts) {
    if (local.count[0] && local.count[1])
        ts_dma_start(task, puts ? global : local, puts ? local : global);
}

// The columns of the cluster's slab in a round. After its last there are none.
static ts_span slab_of(const Worker *worker, const Step *step, int64_t round) {
    const Job *job = worker->job;
    int64_t number = round * job->clusters + worker->cluster_index;
    return ts_within(step->columns, ts_piece(step->columns.count, job->blocking.slab, number));
}

static ts_view slab_patch(const Worker *worker, int64_t round, ts_span rows, ts_span columns) {
    const Job *job = worker->job;
    ts_buffer *slab = worker->cluster->slabs[round % job->blocking.buffers];
    return qr_patch(&job->qr, slab, job->blocking.slab, rows, columns);
}

static bool leads(const Worker *worker) {
    return worker->member.index == 0;
}

// It waits for the last move to end first.
static void move_slab(ts_task *task, const Worker *worker, const Step *step, int64_t round,
                      bool puts) {
    if (!leads(worker))
        return;
    Homes homes = puts ? step->to : step->from;
    ts_span columns = slab_of(worker, step, round), all = {0, columns.count};
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    ts_dma_fence(task);
    start_copy(task, slab_patch(worker, round, top, all),
               patch_of(worker->job, homes.pivots, step->pivots, columns), puts);
    start_copy(task, slab_patch(worker, round, beneath, all),
               patch_of(worker->job, homes.chunk, step->chunk, columns), puts);
}

static ts_view panel_rows(const Team *team, ts_buffer *matrix, const Step *step, ts_span rows) {
    return qr_patch(&team->qr, matrix, team->panel, rows, (ts_span){0, step->pivots.count});
}

static void meet(ts_task *task, ts_barrier *barrier) {
    ts_dma_fence(task);
    ts_barrier_wait(task, barrier);
}

// The first slab is on its way. Half-way through a slab, the last one's buffer is free again.
static void reflect_slabs(ts_task *task, const Worker *worker, const Step *step) {
    const Team *team = &worker->cluster->team;
    ts_span rows = {0, height_of(step)};
    ts_view y = panel_rows(team, team->y, step, rows), v = panel_rows(team, team->v, step, rows);
    bool overlaps = worker->job->blocking.buffers == 2;
    meet(task, team->barrier);
    for (int64_t round = 0; slab_of(worker, step, round).count; round++) {
        ts_span mine =
            ts_share(slab_of(worker, step, round).count, team->members, worker->member.index);
        ts_view c = slab_patch(worker, round, rows, mine), products = {0};
        if (mine.count)
            products = householder_project(task, &worker->member, step->undoes ? y : v, c);
        if (overlaps)
            move_slab(task, worker, step, round + 1, false);
        if (mine.count)
            householder_subtract(task, &worker->member, c, step->undoes ? v : y, products);
        meet(task, team->barrier);
        move_slab(task, worker, step, round, true);
        if (!overlaps) {
            move_slab(task, worker, step, round + 1, false);
            meet(task, team->barrier);
        }
    }
}

static void move_reflections(ts_task *task, const Worker *worker, const Step *step, bool puts) {
    const Job *job = worker->job;
    const Team *team = &worker->cluster->team;
    int64_t words = height_of(step) * team->panel * job->qr.width;
    for (int64_t half = 0; half < 2; half++)
        start_copy(task, ts_range(half ? team->v : team->y, 0, words),
                   ts_range(job->saved, saved_at(job, step->number, half), words), puts);
}

static void get_panel(ts_task *task, const Worker *worker, const Step *step) {
    const Team *team = &worker->cluster->team;
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    bool is_first_chunk = step->chunk.first == qr_end(step->pivots);
    start_copy(task, panel_rows(team, team->y, step, beneath),
               patch_of(worker->job, step->from.chunk, step->chunk, step->pivots), false);
    ts_copy(task, panel_rows(team, team->y, step, top),
            is_first_chunk ? patch_of(worker->job, step->from.pivots, step->pivots, step->pivots)
                           : panel_rows(team, team->triangle, step, top));
}

static void put_panel(ts_task *task, const Worker *worker, const Step *step) {
    const Job *job = worker->job;
    const Team *team = &worker->cluster->team;
    if (job->qr.q)
        move_reflections(task, worker, step, true);
    if (qr_end(step->chunk) == job->rows)
        start_copy(task, panel_rows(team, team->triangle, step, (ts_span){0, step->pivots.count}),
                   patch_of(job, job->r, step->pivots, step->pivots), true);
}

static void take_step(ts_task *task, const Worker *worker, Step step) {
    if (worker->cluster_index > 0 && !slab_of(worker, &step, 0).count)
        return;
    if (leads(worker) && step.undoes)
        move_reflections(task, worker, &step, false);
    else if (leads(worker))
        get_panel(task, worker, &step);
    move_slab(task, worker, &step, 0, false);
    if (!step.undoes) {
        ts_barrier_wait(task, worker->cluster->team.barrier);
        householder_factor(task, &worker->member, height_of(&step), step.pivots.count);
    }
    reflect_slabs(task, worker, &step);
    if (leads(worker) && worker->cluster_index == 0 && !step.undoes)
        put_panel(task, worker, &step);
    ts_dma_fence(task);
}

static void clear(ts_task *task, const Worker *worker, Matrix matrix, ts_span rows,
                  int64_t columns) {
    int64_t most = PANELS_ZERO_WORDS / worker->job->qr.width;
    for (int64_t i = 0; i * most < columns; i++) {
        ts_view piece = patch_of(worker->job, matrix, rows, ts_piece(columns, most, i));
        start_copy(task, ts_matrix(worker->cluster->zeros, 0, rows.count, piece.count[0], 0), piece,
                   true);
    }
}

void panels_factor(ts_task *task, const Worker *worker) {
    const Job *job = worker->job;
    bool is_last = worker->cluster_index == job->clusters - 1 &&
                   worker->member.index == job->blocking.members - 1;
    if (leads(worker))
        ts_store(task, worker->cluster->team.one, 0, ts_constant(task, 1));
    for (int64_t panel = 0; panel < panels_of(job); panel++) {
        if (is_last)
            clear(task, worker, job->r, pivots_of(job, panel), pivots_of(job, panel).first);
        for (int64_t chunk = 0; chunk < chunks_of(job, panel); chunk++)
            take_step(task, worker, step_of(job, panel, chunk, false));
        meet(task, job->barrier);
    }
}

static void start_q(ts_task *task, const Worker *worker) {
    const Job *job = worker->job;
    ts_span rows = ts_share(job->rows, job->clusters, worker->cluster_index);
    ts_span top = qr_between(rows.first, ts_smaller(qr_end(rows), job->qr.n)), all = {0, job->qr.n};
    clear(task, worker, job->q, rows, job->qr.n);
    ts_dma_fence(task);
    if (job->top_of_q.buffer) {
        ts_copy(task, patch_of(job, job->q, top, all), patch_of(job, job->top_of_q, top, all));
        return;
    }
    ts_view diagonal = ts_strided(job->q.buffer, patch_of(job, job->q, top, top).offset, top.count,
                                  (job->qr.n + 1) * job->qr.width);
    ts_copy(task, diagonal, ts_strided(worker->cluster->team.one, 0, top.count, 0));
}

void panels_form_q(ts_task *task, const Worker *worker) {
    const Job *job = worker->job;
    if (leads(worker))
        start_q(task, worker);
    meet(task, job->barrier);
    for (int64_t panel = panels_of(job) - 1; panel >= 0; panel--) {
        for (int64_t chunk = chunks_of(job, panel) - 1; chunk >= 0; chunk--)
            take_step(task, worker, step_of(job, panel, chunk, true));
        meet(task, job->barrier);
    }
}
