// The data-parallel multiply. Each cluster takes a part of c, panel by panel. For each chunk of a
// panel's terms its first PE fetches a and b into the scratchpad, and every PE updates its own
// block.
#include "kernels/matmul/matmul.h"

#include <inttypes.h>

typedef struct {
    int64_t down, across;
} Grid;

typedef struct {
    Matmul problem;
    ts_span rows, columns; // of c
    Grid pes, panels;
    int64_t chunk, chunks, buffers;
    ts_buffer *a[2], *b[2];
    ts_barrier *barrier;
} Cluster;

typedef struct {
    const Cluster *cluster;
    int64_t index;
    ts_buffer *c[2];
} Worker;

typedef struct {
    ts_span rows, columns, terms;
} Step;

static ts_span share_of(ts_span whole, int64_t parts, int64_t index) {
    return ts_within(whole, ts_share(whole.count, parts, index));
}

static Step step_of(const Cluster *cluster, int64_t number) {
    int64_t panel = number / cluster->chunks;
    return (Step){
        share_of(cluster->rows, cluster->panels.down, panel / cluster->panels.across),
        share_of(cluster->columns, cluster->panels.across, panel % cluster->panels.across),
        ts_piece(cluster->problem.k, cluster->chunk, number % cluster->chunks)};
}

// Starts the copies, and returns them in `copies`.
static void fetch(ts_task *task, const Cluster *cluster, int64_t number, ts_dma copies[2]) {
    const Matmul *p = &cluster->problem;
    Step step = step_of(cluster, number);
    int64_t slot = number % cluster->buffers;
    copies[0] =
        ts_dma_start(task, ts_range(cluster->a[slot], 0, step.rows.count * step.terms.count),
                     matmul_patch(p->a, p->k, step.rows, step.terms));
    copies[1] =
        ts_dma_start(task, ts_range(cluster->b[slot], 0, step.terms.count * step.columns.count),
                     matmul_patch(p->b, p->n, step.terms, step.columns));
}

static void update_block(ts_task *task, const Worker *worker, int64_t number, ts_dma puts[2]) {
    const Cluster *cluster = worker->cluster;
    Step step = step_of(cluster, number);
    Grid pes = cluster->pes;
    ts_span rows = ts_share(step.rows.count, pes.down, worker->index / pes.across);
    ts_span columns = ts_share(step.columns.count, pes.across, worker->index % pes.across);
    ts_span terms = {0, step.terms.count};
    int64_t slot = number % cluster->buffers, c_slot = number / cluster->chunks % cluster->buffers;
    ts_view c = ts_matrix(worker->c[c_slot], 0, rows.count, columns.count, columns.count);
    ts_dma_wait(task, puts[c_slot]);
    ts_block_multiply(task, c, step.terms.first ? TS_ACCUMULATE : TS_SET,
                      matmul_patch(cluster->a[slot], terms.count, rows, terms),
                      matmul_patch(cluster->b[slot], step.columns.count, terms, columns));
    if ((number + 1) % cluster->chunks)
        return;
    rows = ts_within(step.rows, rows);
    columns = ts_within(step.columns, columns);
    puts[c_slot] =
        ts_dma_start(task, matmul_patch(cluster->problem.c, cluster->problem.n, rows, columns), c);
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Cluster *cluster = worker->cluster;
    int64_t steps = cluster->panels.down * cluster->panels.across * cluster->chunks;
    bool fetches = worker->index == 0, prefetches = cluster->buffers == 2;
    ts_dma gets[2] = {{0}}, puts[2] = {{0}};
    for (int64_t number = 0; number < steps; number++) {
        if (number && !prefetches)
            ts_barrier_wait(task, cluster->barrier);
        if (fetches && (!number || !prefetches))
            fetch(task, cluster, number, gets);
        ts_dma_wait(task, gets[0]);
        ts_dma_wait(task, gets[1]);
        ts_barrier_wait(task, cluster->barrier);
        if (fetches && prefetches && number + 1 < steps)
            fetch(task, cluster, number + 1, gets);
        update_block(task, worker, number, puts);
    }
}

// The grid of at most `parts` that leaves the least work to its busiest part, then the least to
// read.
static Grid best_grid(int64_t rows, int64_t columns, int64_t parts) {
    Grid best = {1, 1};
    int64_t least_area = rows * columns, least_edge = rows + columns;
    for (int64_t down = 1; down <= ts_smaller(parts, rows); down++) {
        Grid grid = {down, ts_smaller(parts / down, columns)};
        int64_t height = ts_divide_up(rows, down), width = ts_divide_up(columns, grid.across);
        // Shorter edges are worth a little more work.
        if (height * width + 2 * (height + width) < least_area + 2 * least_edge) {
            best = grid;
            least_area = height * width;
            least_edge = height + width;
        }
    }
    return best;
}

static void plan_cluster(ts_plan *plan, Cluster *cluster, int64_t index, int64_t block) {
    Grid pes = cluster->pes;
    cluster->panels = (Grid){ts_divide_up(cluster->rows.count, pes.down * block),
                             ts_divide_up(cluster->columns.count, pes.across * block)};
    cluster->barrier = ts_barrier_new(plan, "chunk");
    Step largest = step_of(cluster, 0);
    int64_t c_words = ts_divide_up(largest.rows.count, pes.down) *
                      ts_divide_up(largest.columns.count, pes.across);
    Worker *workers = ts_host_memory(plan, pes.down * pes.across, sizeof *workers);
    for (int64_t i = 0; i < pes.down * pes.across; i++) {
        workers[i] = (Worker){cluster, .index = i};
        ts_task *task =
            ts_task_new(plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(index)},
                        "worker_%" PRId64 "_%" PRId64, index, i);
        ts_barrier_join(cluster->barrier, task);
        for (int64_t slot = 0; slot < cluster->buffers; slot++) {
            workers[i].c[slot] = ts_local_new(plan, task, "c block", c_words);
            if (i > 0)
                continue;
            cluster->a[slot] =
                ts_local_new(plan, task, "a panel", largest.rows.count * largest.terms.count);
            cluster->b[slot] =
                ts_local_new(plan, task, "b panel", largest.terms.count * largest.columns.count);
        }
    }
}

// An upper bound, with room to align each buffer.
static int64_t scratchpad_words(Grid pes, int64_t block, int64_t chunk, int64_t buffers) {
    return buffers * (pes.down * pes.across * (block * block + 8) +
                      (pes.down + pes.across) * block * chunk + 16);
}

void matmul_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Matmul p = matmul_of(plan);
    Grid parts = best_grid(p.m, p.n, machine->clusters);
    Grid pes = best_grid(ts_divide_up(p.m, parts.down), ts_divide_up(p.n, parts.across),
                         machine->pes_per_cluster);
    int64_t buffers = ts_integer(plan, "mapping.buffers"), block = 64;
    while (block > 1 && scratchpad_words(pes, block, block, buffers) > machine->scratchpad_words)
        block /= 2;
    block = ts_choose(plan, "mapping.block", block);
    // A short sum is cut in four, so that most of its transfers are hidden too.
    int64_t chunk = ts_smaller(64, ts_larger(ts_divide_up(p.k, 4), 16));
    while (chunk > 1 && scratchpad_words(pes, block, chunk, buffers) > machine->scratchpad_words)
        chunk /= 2;
    chunk = ts_choose(plan, "mapping.chunk", chunk);

    Cluster *clusters = ts_host_memory(plan, parts.down * parts.across, sizeof *clusters);
    for (int64_t i = 0; i < parts.down * parts.across; i++) {
        clusters[i] = (Cluster){p,
                                ts_share(p.m, parts.down, i / parts.across),
                                ts_share(p.n, parts.across, i % parts.across),
                                pes,
                                .chunk = chunk,
                                .chunks = ts_divide_up(p.k, chunk),
                                .buffers = buffers};
        plan_cluster(plan, &clusters[i], i, block);
    }
}
