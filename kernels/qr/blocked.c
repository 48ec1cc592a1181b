// The data-parallel QR: Householder, a panel of columns at a time, on a matrix that stays in DDR.
// Every cluster factors the panel for itself, which is quicker than to wait for one that does. The
// later columns are dealt to the clusters in slabs, and each PE reflects its own columns of a slab
// while the cluster's first PE has DMA put the last slab and get the next.
//
// A panel that is too tall for the scratchpad is taken in chunks of rows, each beneath the pivot
// rows as the last chunk left them.
#include "kernels/qr/householder.h"

#include <inttypes.h>

enum { ZERO_WORDS = 256 };

typedef struct {
    Qr qr;
    int64_t clusters, members, buffers;
    int64_t panel, slab; // columns
    int64_t chunk;       // rows
    ts_buffer *rest;     // what is left of a
    ts_buffer *saved;    // every step's y and v, for q
    ts_barrier *barrier;
} Job;

typedef struct {
    const Job *job;
    int64_t index;
    Team team;
    ts_buffer *slabs[2], *zeros;
} Cluster;

typedef struct {
    const Cluster *cluster;
    Member member;
} Worker;

// The matrices that hold a step's pivot rows, and its chunk.
typedef struct {
    ts_buffer *pivots, *chunk;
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

static int64_t chunks_below(const Job *job, ts_span pivots) {
    return ts_larger(ts_divide_up(job->qr.m - qr_end(pivots), job->chunk), 1);
}

static Step step_of(const Job *job, int64_t panel, int64_t chunk, bool undoes) {
    const Qr *qr = &job->qr;
    ts_span pivots = ts_piece(qr->n, job->panel, panel), below = qr_between(qr_end(pivots), qr->m);
    ts_buffer *source = panel ? job->rest : qr->a;
    return (Step){pivots,
                  ts_within(below, ts_piece(below.count, job->chunk, chunk)),
                  panel * chunks_below(job, (ts_span){0, job->panel}) + chunk,
                  qr_between(undoes ? pivots.first : qr_end(pivots), qr->n),
                  undoes ? (Homes){qr->q, qr->q} : (Homes){chunk ? qr->r : source, source},
                  undoes ? (Homes){qr->q, qr->q} : (Homes){qr->r, job->rest},
                  undoes};
}

static void start_copy(ts_task *task, ts_view local, ts_view global, bool puts) {
    if (local.count[0] && local.count[1])
        ts_dma_start(task, puts ? global : local, puts ? local : global);
}

// The columns of the cluster's slab in a round. After its last there are none.
static ts_span slab_of(const Cluster *cluster, const Step *step, int64_t round) {
    const Job *job = cluster->job;
    int64_t number = round * job->clusters + cluster->index;
    return ts_within(step->columns, ts_piece(step->columns.count, job->slab, number));
}

static ts_view slab_patch(const Cluster *cluster, int64_t round, ts_span rows, ts_span columns) {
    const Job *job = cluster->job;
    return qr_patch(&job->qr, cluster->slabs[round % job->buffers], job->slab, rows, columns);
}

static void move_slab(ts_task *task, const Cluster *cluster, const Step *step, int64_t round,
                      bool puts) {
    const Qr *qr = &cluster->job->qr;
    Homes homes = puts ? step->to : step->from;
    ts_span columns = slab_of(cluster, step, round), all = {0, columns.count};
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    start_copy(task, slab_patch(cluster, round, top, all),
               qr_patch(qr, homes.pivots, qr->n, step->pivots, columns), puts);
    start_copy(task, slab_patch(cluster, round, beneath, all),
               qr_patch(qr, homes.chunk, qr->n, step->chunk, columns), puts);
}

static ts_view panel_rows(const Team *team, ts_buffer *matrix, const Step *step, ts_span rows) {
    return qr_patch(&team->qr, matrix, team->panel, rows, (ts_span){0, step->pivots.count});
}

// The first slab is on its way. Half-way through a slab, the last one's buffer is free again.
static void reflect_slabs(ts_task *task, const Worker *worker, const Step *step) {
    const Cluster *cluster = worker->cluster;
    const Team *team = &cluster->team;
    ts_span rows = {0, height_of(step)};
    ts_view y = panel_rows(team, team->y, step, rows), v = panel_rows(team, team->v, step, rows);
    bool leads = worker->member.index == 0, overlaps = cluster->job->buffers == 2;
    ts_dma_fence(task);
    ts_barrier_wait(task, team->barrier);
    for (int64_t round = 0; slab_of(cluster, step, round).count; round++) {
        ts_span mine =
            ts_share(slab_of(cluster, step, round).count, team->members, worker->member.index);
        ts_view c = slab_patch(cluster, round, rows, mine), products = {0};
        if (mine.count)
            products = householder_project(task, &worker->member, step->undoes ? y : v, c);
        ts_dma_fence(task);
        if (leads && overlaps)
            move_slab(task, cluster, step, round + 1, false);
        if (mine.count)
            householder_subtract(task, &worker->member, c, step->undoes ? v : y, products);
        ts_dma_fence(task);
        ts_barrier_wait(task, team->barrier);
        if (leads)
            move_slab(task, cluster, step, round, true);
        if (overlaps)
            continue;
        ts_dma_fence(task);
        if (leads)
            move_slab(task, cluster, step, round + 1, false);
        ts_dma_fence(task);
        ts_barrier_wait(task, team->barrier);
    }
}

static int64_t panel_words(const Job *job) {
    return (job->panel + job->chunk) * job->panel * job->qr.width;
}

static void move_reflections(ts_task *task, const Cluster *cluster, const Step *step, bool puts) {
    const Job *job = cluster->job;
    int64_t words = height_of(step) * job->panel * job->qr.width;
    for (int64_t i = 0; i < 2; i++)
        start_copy(task, ts_range(i ? cluster->team.v : cluster->team.y, 0, words),
                   ts_range(job->saved, (2 * step->number + i) * panel_words(job), words), puts);
}

static void get_panel(ts_task *task, const Team *team, const Step *step) {
    const Qr *qr = &team->qr;
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    start_copy(task, panel_rows(team, team->y, step, beneath),
               qr_patch(qr, step->from.chunk, qr->n, step->chunk, step->pivots), false);
    ts_copy(task, panel_rows(team, team->y, step, top),
            step->from.pivots == qr->r
                ? panel_rows(team, team->triangle, step, top)
                : qr_patch(qr, step->from.pivots, qr->n, step->pivots, step->pivots));
}

static void put_panel(ts_task *task, const Cluster *cluster, const Step *step) {
    const Team *team = &cluster->team;
    const Qr *qr = &team->qr;
    if (qr->q)
        move_reflections(task, cluster, step, true);
    if (qr_end(step->chunk) == qr->m)
        start_copy(task, panel_rows(team, team->triangle, step, (ts_span){0, step->pivots.count}),
                   qr_patch(qr, qr->r, qr->n, step->pivots, step->pivots), true);
}

static void take_step(ts_task *task, const Worker *worker, Step step) {
    const Cluster *cluster = worker->cluster;
    bool leads = worker->member.index == 0;
    if (cluster->index > 0 && !slab_of(cluster, &step, 0).count)
        return;
    if (leads) {
        if (step.undoes)
            move_reflections(task, cluster, &step, false);
        else
            get_panel(task, &cluster->team, &step);
        ts_dma_fence(task);
        move_slab(task, cluster, &step, 0, false);
    }
    if (!step.undoes) {
        ts_barrier_wait(task, cluster->team.barrier);
        householder_factor(task, &worker->member, height_of(&step), step.pivots.count);
    }
    reflect_slabs(task, worker, &step);
    if (leads && cluster->index == 0 && !step.undoes)
        put_panel(task, cluster, &step);
    ts_dma_fence(task);
}

static void clear(ts_task *task, const Cluster *cluster, ts_buffer *matrix, ts_span rows,
                  int64_t columns) {
    const Qr *qr = &cluster->job->qr;
    int64_t most = ZERO_WORDS / qr->width;
    for (int64_t i = 0; i * most < columns; i++) {
        ts_view piece = qr_patch(qr, matrix, qr->n, rows, ts_piece(columns, most, i));
        start_copy(task, ts_matrix(cluster->zeros, 0, rows.count, piece.count[0], 0), piece, true);
    }
}

static void start_q_as_identity(ts_task *task, const Cluster *cluster) {
    const Qr *qr = &cluster->job->qr;
    ts_span rows = ts_share(qr->m, cluster->job->clusters, cluster->index);
    int64_t ones = qr_between(rows.first, ts_smaller(qr_end(rows), qr->n)).count;
    int64_t stride = (qr->n + 1) * qr->width;
    clear(task, cluster, qr->q, rows, qr->n);
    ts_dma_fence(task);
    ts_copy(task, ts_strided(qr->q, rows.first * stride, ones, stride),
            ts_strided(cluster->team.one, 0, ones, 0));
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Cluster *cluster = worker->cluster;
    const Job *job = cluster->job;
    int64_t panels = ts_divide_up(job->qr.n, job->panel);
    bool leads = worker->member.index == 0;
    bool clears = cluster->index == job->clusters - 1 && worker->member.index == job->members - 1;
    if (leads)
        ts_store(task, cluster->team.one, 0, ts_constant(task, 1));
    for (int64_t panel = 0; panel < panels; panel++) {
        ts_span pivots = ts_piece(job->qr.n, job->panel, panel);
        if (clears)
            clear(task, cluster, job->qr.r, pivots, pivots.first);
        for (int64_t chunk = 0; chunk < chunks_below(job, pivots); chunk++)
            take_step(task, worker, step_of(job, panel, chunk, false));
        ts_barrier_wait(task, job->barrier);
    }
    if (job->qr.q && leads)
        start_q_as_identity(task, cluster);
    for (int64_t panel = panels - 1; job->qr.q && panel >= 0; panel--) {
        ts_barrier_wait(task, job->barrier);
        for (int64_t chunk = chunks_below(job, ts_piece(job->qr.n, job->panel, panel)); chunk--;)
            take_step(task, worker, step_of(job, panel, chunk, true));
    }
}

static int64_t product_words(const Job *job) {
    return job->panel * ts_divide_up(job->slab, job->members) * job->qr.width;
}

// The most rows in a chunk that leave room for all else, and to align each buffer.
static int64_t room_for_rows(const ts_machine *machine, const Job *job) {
    int64_t width = job->qr.width, row = job->panel * width;
    int64_t member = (2 * width - 1) * product_words(job) + 2 * row + width + 1 + 3 * 8;
    int64_t others = job->members * member + job->panel * row + ZERO_WORDS + 9 * 8;
    int64_t rows =
        (machine->scratchpad_words - others) / (2 * row + job->buffers * job->slab * width);
    return rows - job->panel;
}

// A wider panel needs less of DDR, and a wider slab less of the banks; both cost balance.
static void choose_sizes(ts_plan *plan, Job *job) {
    enum { PANEL = 16, LEAST_SLAB = 16, ROUNDS = 6, MOST_COLUMNS = 8 };
    const ts_machine *machine = ts_machine_of(plan);
    const Qr *qr = &job->qr;
    int64_t columns = ts_smaller(qr->n / (machine->tiles * ROUNDS), MOST_COLUMNS);
    columns = ts_larger(columns, ts_divide_up(LEAST_SLAB, job->members));
    job->slab = ts_smaller(columns * job->members, qr->n);
    job->panel = ts_smaller(qr->n * qr->width > 64 * PANEL ? 2 * PANEL : PANEL, qr->n);
    while (room_for_rows(machine, job) < ts_smaller(4 * job->panel, qr->m) && job->slab > 1) {
        job->panel = ts_divide_up(job->panel, 2);
        job->slab = ts_divide_up(job->slab, 2);
    }
    job->panel = ts_smaller(ts_choose(plan, "mapping.block", job->panel), qr->n);
    int64_t below = ts_larger(qr->m - job->panel, 1);
    int64_t chunks = ts_divide_up(below, ts_larger(room_for_rows(machine, job), 1));
    job->chunk = ts_smaller(ts_choose(plan, "mapping.chunk", ts_divide_up(below, chunks)), below);
}

static void plan_shared_buffers(ts_plan *plan, Cluster *cluster, ts_task *owner) {
    const Job *job = cluster->job;
    Team *team = &cluster->team;
    int64_t width = job->qr.width, row = job->panel * width;
    team->y = ts_local_new(plan, owner, "panel", panel_words(job));
    team->v = ts_local_new(plan, owner, "reflections", panel_words(job));
    team->triangle = ts_local_new(plan, owner, "triangle", job->panel * row);
    team->squares = ts_local_new(plan, owner, "squares", job->members);
    team->partials = ts_local_new(plan, owner, "partial sums", job->members * row);
    team->one = ts_local_new(plan, owner, "one", 1);
    cluster->zeros = ts_local_new(plan, owner, "zeros", ZERO_WORDS);
    for (int64_t slot = 0; slot < job->buffers; slot++)
        cluster->slabs[slot] =
            ts_local_new(plan, owner, "slab", (job->panel + job->chunk) * job->slab * width);
}

static void plan_cluster(ts_plan *plan, Cluster *cluster) {
    const Job *job = cluster->job;
    int64_t width = job->qr.width;
    cluster->team =
        (Team){job->qr, job->panel, job->members, .barrier = ts_barrier_new(plan, "cluster")};
    Worker *workers = ts_host_memory(plan, job->members, sizeof *workers);
    for (int64_t i = 0; i < job->members; i++) {
        ts_task *task = ts_task_new(
            plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(cluster->index)},
            "worker_%" PRId64 "_%" PRId64, cluster->index, i);
        ts_barrier_join(cluster->team.barrier, task);
        ts_barrier_join(job->barrier, task);
        if (i == 0)
            plan_shared_buffers(plan, cluster, task);
        Member *member = &workers[i].member;
        workers[i] = (Worker){cluster, {&cluster->team, .index = i}};
        member->products = ts_local_new(plan, task, "products", product_words(job));
        member->parts = ts_local_new(plan, task, "parts", 2 * (width - 1) * product_words(job));
        member->row = ts_local_new(plan, task, "row", (job->panel + 1) * width);
    }
}

void qr_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Job *job = ts_host_memory(plan, 1, sizeof *job);
    Qr qr = qr_of(plan);
    *job = (Job){qr, .members = ts_smaller(machine->pes_per_cluster, qr.m),
                 .buffers = ts_integer(plan, "mapping.buffers"),
                 .barrier = ts_barrier_new(plan, "panel")};
    choose_sizes(plan, job);
    int64_t slabs = ts_divide_up(qr.q ? qr.n : qr.n - job->panel, job->slab);
    int64_t steps = ts_divide_up(qr.n, job->panel) * chunks_below(job, (ts_span){0, job->panel});
    job->clusters = ts_larger(ts_smaller(machine->clusters, slabs), 1);
    job->rest = ts_global_new(plan, "rest of a", qr.n > job->panel ? qr.m * qr.n * qr.width : 0);
    job->saved = ts_global_new(plan, "reflections", qr.q ? 2 * steps * panel_words(job) : 0);
    Cluster *clusters = ts_host_memory(plan, job->clusters, sizeof *clusters);
    for (int64_t i = 0; i < job->clusters; i++) {
        clusters[i] = (Cluster){job, .index = i};
        plan_cluster(plan, &clusters[i]);
    }
}
