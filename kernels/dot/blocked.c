// The data-parallel dot product. The rows are dealt out to the PEs, which fetch them chunk by
// chunk. Where there are fewer rows than PEs, a team shares each row, and its first PE adds the
// parts up.
#include "kernels/dot/dot.h"

#include <inttypes.h>

typedef struct {
    Dot dot;
    ts_span rows, terms;
    int64_t chunk, buffers;
    ts_buffer *a[2], *b[2];
    ts_buffer *sums; // one for each row of a step; in a team, its first PE's, with one for each PE
    ts_barrier *team;
    int64_t member, team_size;
} Worker;

// A step takes several short rows, or one piece of a long one.
static int64_t rows_per_step(const Worker *worker) {
    return ts_smaller(ts_larger(worker->chunk / worker->terms.count, 1), worker->rows.count);
}

static int64_t pieces_per_row(const Worker *worker) {
    return ts_divide_up(worker->terms.count, worker->chunk);
}

static ts_span rows_of(const Worker *worker, int64_t step) {
    return dot_piece(worker->rows, rows_per_step(worker), step / pieces_per_row(worker));
}

static ts_span terms_of(const Worker *worker, int64_t step) {
    return dot_piece(worker->terms, worker->chunk, step % pieces_per_row(worker));
}

static void fetch(ts_task *task, const Worker *worker, int64_t step, ts_dma gets[2][2]) {
    const Dot *dot = &worker->dot;
    ts_span rows = rows_of(worker, step), terms = terms_of(worker, step);
    int64_t slot = step % worker->buffers, words = rows.count * terms.count;
    gets[slot][0] = ts_dma_start(task, ts_range(worker->a[slot], 0, words),
                                 dot_patch(dot, dot->a, rows, terms));
    gets[slot][1] = ts_dma_start(task, ts_range(worker->b[slot], 0, words),
                                 dot_patch(dot, dot->b, rows, terms));
}

static ts_dma put_sums(ts_task *task, const Worker *worker, ts_span rows) {
    if (worker->team) {
        ts_barrier_wait(task, worker->team);
        if (worker->member > 0)
            return (ts_dma){0};
        ts_word sum = ts_load(task, worker->sums, 0);
        TS_APPLY(task, worker->team_size - 1, TS_ADD, ts_reg(&sum), ts_reg(&sum),
                 ts_in(ts_range(worker->sums, 1, worker->team_size - 1)));
        ts_store(task, worker->sums, 0, sum);
    }
    return ts_dma_start(task, ts_range(worker->dot.c, rows.first, rows.count),
                        ts_range(worker->sums, 0, rows.count));
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    int64_t pieces = pieces_per_row(worker), fetched = 0;
    int64_t steps = pieces * ts_divide_up(worker->rows.count, rows_per_step(worker));
    ts_dma gets[2][2] = {{{0}}}, put = {0};
    ts_word sum = {0};
    for (int64_t step = 0; step < steps; step++) {
        while (fetched < ts_smaller(step + worker->buffers, steps))
            fetch(task, worker, fetched++, gets);
        int64_t slot = step % worker->buffers, words = terms_of(worker, step).count;
        bool ends_row = (step + 1) % pieces == 0;
        ts_dma_wait(task, gets[slot][0]);
        ts_dma_wait(task, gets[slot][1]);
        ts_dma_wait(task, put);
        for (int64_t row = 0; row < rows_of(worker, step).count; row++) {
            ts_word part = ts_dot(task, ts_range(worker->a[slot], row * words, words),
                                  ts_range(worker->b[slot], row * words, words));
            sum = step % pieces ? ts_add(task, sum, part) : part;
            if (ends_row)
                ts_store(task, worker->sums, worker->member + row, sum);
        }
        if (ends_row)
            put = put_sums(task, worker, rows_of(worker, step));
    }
}

static void plan_worker(ts_plan *plan, Worker *worker, int64_t index, int64_t cluster) {
    ts_task *task = ts_task_new(plan, (ts_task_def){work, worker, .place = ts_in_cluster(cluster)},
                                "worker_%" PRId64, index);
    int64_t words = rows_per_step(worker) * terms_of(worker, 0).count;
    for (int64_t slot = 0; slot < worker->buffers; slot++) {
        worker->a[slot] = ts_local_new(plan, task, "a chunk", words);
        worker->b[slot] = ts_local_new(plan, task, "b chunk", words);
    }
    if (worker->member == 0) {
        worker->sums = ts_local_new(plan, task, "sums", rows_per_step(worker) * worker->team_size);
        worker->team = worker->team_size > 1 ? ts_barrier_new(plan, "row") : NULL;
    } else {
        worker->sums = worker[-1].sums;
        worker->team = worker[-1].team;
    }
    if (worker->team)
        ts_barrier_join(worker->team, task);
}

void dot_plan_blocked(ts_plan *plan) {
    // A shorter part of a row is not worth the set-up of its transfers.
    enum { LEAST_TERMS = 256 };
    const ts_machine *machine = ts_machine_of(plan);
    Dot dot = dot_of(plan);
    int64_t teams = ts_smaller(dot.batch, machine->tiles);
    int64_t team_size = ts_smaller(machine->tiles / teams, ts_divide_up(dot.n, LEAST_TERMS));
    int64_t buffers = ts_integer(plan, "mapping.buffers"), chunk = 2048;
    while (chunk > 1 && machine->pes_per_cluster * ((2 * buffers + 1) * (chunk + 8) + team_size) >
                            machine->scratchpad_words)
        chunk /= 2;
    chunk = ts_choose(plan, "mapping.chunk", chunk);
    int64_t count = teams * team_size, per_cluster = ts_divide_up(count, machine->clusters);
    Worker *workers = ts_host_memory(plan, count, sizeof *workers);
    for (int64_t i = 0; i < count; i++) {
        workers[i] = (Worker){dot,
                              ts_share(dot.batch, teams, i / team_size),
                              ts_share(dot.n, team_size, i % team_size),
                              chunk,
                              buffers,
                              .member = i % team_size,
                              .team_size = team_size};
        plan_worker(plan, &workers[i], i, i / per_cluster);
    }
}
