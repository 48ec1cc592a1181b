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

static int64_t panels_of(const Factorisation *problem) {
    return ts_divide_up(problem->qr.n, problem->blocking.panel);
}

static ts_span pivots_of(const Factorisation *problem, int64_t panel) {
    return ts_piece(problem->qr.n, problem->blocking.panel, panel);
}

static int64_t chunks_of(const Factorisation *problem, int64_t panel) {
    int64_t below = problem->rows - ts_end(pivots_of(problem, panel));
    return ts_larger(ts_divide_up(below, problem->blocking.chunk), 1);
}

static int64_t saved_at(const Factorisation *problem, int64_t step, int64_t half) {
    return (2 * step + half) * panels_panel_words(&problem->blocking, problem->qr.width);
}

int64_t panels_saved_words(const Factorisation *problem) {
    return problem->qr.q ? saved_at(problem, panels_of(problem) * chunks_of(problem, 0), 0) : 0;
}

static Step step_of(const Factorisation *problem, int64_t panel, int64_t chunk, bool undoes) {
    ts_span pivots = pivots_of(problem, panel), below = qr_between(ts_end(pivots), problem->rows);
    Matrix source = panel ? problem->rest : problem->a;
    return (Step){pivots,
                  ts_within(below, ts_piece(below.count, problem->blocking.chunk, chunk)),
                  panel * chunks_of(problem, 0) + chunk,
                  qr_between(undoes ? pivots.first : ts_end(pivots), problem->qr.n),
                  undoes ? (Homes){problem->q, problem->q}
                         : (Homes){chunk ? problem->r : source, source},
                  undoes ? (Homes){problem->q, problem->q} : (Homes){problem->r, problem->rest},
                  undoes};
}

static ts_view patch_of(const Factorisation *problem, Matrix matrix, ts_span rows,
                        ts_span columns) {
    rows.first += matrix.first_row;
    return qr_patch(&problem->qr, matrix.buffer, problem->qr.n, rows, columns);
}

static void start_copy(ts_task *task, ts_view local, ts_view global, bool puts) {
    if (local.count[0] && local.count[1])
        ts_dma_start(task, puts ? global : local, puts ? local : global);
}

// The columns of the cluster's slab in a round. After its last there are none.
static ts_span slab_of(const PanelPe *pe, const Step *step, int64_t round) {
    const Factorisation *problem = pe->problem;
    int64_t number = round * problem->clusters + pe->cluster_index;
    return ts_within(step->columns, ts_piece(step->columns.count, problem->blocking.slab, number));
}

static ts_view slab_patch(const PanelPe *pe, int64_t round, ts_span rows, ts_span columns) {
    const Factorisation *problem = pe->problem;
    ts_buffer *slab = pe->cluster->slabs[round % problem->blocking.buffers];
    return qr_patch(&problem->qr, slab, problem->blocking.slab, rows, columns);
}

static bool leads(const PanelPe *pe) {
    return pe->member.index == 0;
}

// It waits for the last move to end first.
static void move_slab(ts_task *task, const PanelPe *pe, const Step *step, int64_t round,
                      bool puts) {
    if (!leads(pe))
        return;
    Homes homes = puts ? step->to : step->from;
    ts_span columns = slab_of(pe, step, round), all = {0, columns.count};
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    ts_dma_fence(task);
    start_copy(task, slab_patch(pe, round, top, all),
               patch_of(pe->problem, homes.pivots, step->pivots, columns), puts);
    start_copy(task, slab_patch(pe, round, beneath, all),
               patch_of(pe->problem, homes.chunk, step->chunk, columns), puts);
}

static ts_view panel_rows(const Team *team, ts_buffer *matrix, const Step *step, ts_span rows) {
    return qr_patch(&team->qr, matrix, team->panel, rows, (ts_span){0, step->pivots.count});
}

static void fence_and_wait(ts_task *task, ts_barrier *barrier) {
    ts_dma_fence(task);
    ts_barrier_wait(task, barrier);
}

// The first slab is on its way. Half-way through a slab, the last one's buffer is free again.
static void reflect_slabs(ts_task *task, const PanelPe *pe, const Step *step) {
    const Team *team = &pe->cluster->team;
    ts_span rows = {0, height_of(step)};
    ts_view y = panel_rows(team, team->y, step, rows), v = panel_rows(team, team->v, step, rows);
    bool overlaps = pe->problem->blocking.buffers == 2;
    fence_and_wait(task, team->barrier);
    for (int64_t round = 0; slab_of(pe, step, round).count; round++) {
        ts_span mine = ts_share(slab_of(pe, step, round).count, team->members, pe->member.index);
        ts_view c = slab_patch(pe, round, rows, mine), products = {0};
        if (mine.count)
            products = householder_project(task, &pe->member, step->undoes ? y : v, c);
        if (overlaps)
            move_slab(task, pe, step, round + 1, false);
        if (mine.count)
            householder_subtract(task, &pe->member, c, step->undoes ? v : y, products);
        fence_and_wait(task, team->barrier);
        move_slab(task, pe, step, round, true);
        if (!overlaps) {
            move_slab(task, pe, step, round + 1, false);
            fence_and_wait(task, team->barrier);
        }
    }
}

static void move_reflections(ts_task *task, const PanelPe *pe, const Step *step, bool puts) {
    const Factorisation *problem = pe->problem;
    const Team *team = &pe->cluster->team;
    int64_t words = height_of(step) * team->panel * problem->qr.width;
    for (int64_t half = 0; half < 2; half++)
        start_copy(task, ts_range(half ? team->v : team->y, 0, words),
                   ts_range(problem->saved, saved_at(problem, step->number, half), words), puts);
}

static void get_panel(ts_task *task, const PanelPe *pe, const Step *step) {
    const Team *team = &pe->cluster->team;
    ts_span top = {0, step->pivots.count}, beneath = {top.count, step->chunk.count};
    bool is_first_chunk = step->chunk.first == ts_end(step->pivots);
    start_copy(task, panel_rows(team, team->y, step, beneath),
               patch_of(pe->problem, step->from.chunk, step->chunk, step->pivots), false);
    ts_copy(task, panel_rows(team, team->y, step, top),
            is_first_chunk ? patch_of(pe->problem, step->from.pivots, step->pivots, step->pivots)
                           : panel_rows(team, team->triangle, step, top));
}

static void put_panel(ts_task *task, const PanelPe *pe, const Step *step) {
    const Factorisation *problem = pe->problem;
    const Team *team = &pe->cluster->team;
    if (problem->qr.q)
        move_reflections(task, pe, step, true);
    if (ts_end(step->chunk) == problem->rows)
        start_copy(task, panel_rows(team, team->triangle, step, (ts_span){0, step->pivots.count}),
                   patch_of(problem, problem->r, step->pivots, step->pivots), true);
}

static void take_step(ts_task *task, const PanelPe *pe, Step step) {
    if (pe->cluster_index > 0 && !slab_of(pe, &step, 0).count)
        return;
    if (leads(pe) && step.undoes)
        move_reflections(task, pe, &step, false);
    else if (leads(pe))
        get_panel(task, pe, &step);
    move_slab(task, pe, &step, 0, false);
    if (!step.undoes) {
        ts_barrier_wait(task, pe->cluster->team.barrier);
        householder_factor(task, &pe->member, height_of(&step), step.pivots.count);
    }
    reflect_slabs(task, pe, &step);
    if (leads(pe) && pe->cluster_index == 0 && !step.undoes)
        put_panel(task, pe, &step);
    ts_dma_fence(task);
}

static void clear(ts_task *task, const PanelPe *pe, Matrix matrix, ts_span rows, int64_t columns) {
    int64_t most = PANELS_ZERO_WORDS / pe->problem->qr.width;
    for (int64_t i = 0; i * most < columns; i++) {
        ts_view piece = patch_of(pe->problem, matrix, rows, ts_piece(columns, most, i));
        start_copy(task, ts_matrix(pe->cluster->zeros, 0, rows.count, piece.count[0], 0), piece,
                   true);
    }
}

void panels_factor(ts_task *task, const PanelPe *pe) {
    const Factorisation *problem = pe->problem;
    bool is_last = pe->cluster_index == problem->clusters - 1 &&
                   pe->member.index == problem->blocking.members - 1;
    if (leads(pe))
        ts_store(task, pe->cluster->team.one, 0, ts_constant(task, 1));
    for (int64_t panel = 0; panel < panels_of(problem); panel++) {
        if (is_last)
            clear(task, pe, problem->r, pivots_of(problem, panel), pivots_of(problem, panel).first);
        for (int64_t chunk = 0; chunk < chunks_of(problem, panel); chunk++)
            take_step(task, pe, step_of(problem, panel, chunk, false));
        fence_and_wait(task, problem->barrier);
    }
}

static void start_q(ts_task *task, const PanelPe *pe) {
    const Factorisation *problem = pe->problem;
    ts_span rows = ts_share(problem->rows, problem->clusters, pe->cluster_index);
    ts_span top = qr_between(rows.first, ts_smaller(ts_end(rows), problem->qr.n)),
            all = {0, problem->qr.n};
    clear(task, pe, problem->q, rows, problem->qr.n);
    ts_dma_fence(task);
    if (problem->top_of_q.buffer) {
        ts_copy(task, patch_of(problem, problem->q, top, all),
                patch_of(problem, problem->top_of_q, top, all));
        return;
    }
    ts_view diagonal = ts_strided(problem->q.buffer, patch_of(problem, problem->q, top, top).offset,
                                  top.count, (problem->qr.n + 1) * problem->qr.width);
    ts_copy(task, diagonal, ts_strided(pe->cluster->team.one, 0, top.count, 0));
}

void panels_form_q(ts_task *task, const PanelPe *pe) {
    const Factorisation *problem = pe->problem;
    if (leads(pe))
        start_q(task, pe);
    fence_and_wait(task, problem->barrier);
    for (int64_t panel = panels_of(problem) - 1; panel >= 0; panel--) {
        for (int64_t chunk = chunks_of(problem, panel) - 1; chunk >= 0; chunk--)
            take_step(task, pe, step_of(problem, panel, chunk, true));
        fence_and_wait(task, problem->barrier);
    }
}
