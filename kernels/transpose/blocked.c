// The transpose by strided DMA. A block comes in by rows and leaves by columns, so DDR sees long
// runs both ways, and only the scratchpad's banks see single elements.
#include "kernels/transpose/transpose.h"

#include <inttypes.h>

// Each row of a block starts one bank further on, so that a column spreads over the banks.
enum { SKEW_WORDS = 16 };

typedef struct {
    Transpose problem;
    int64_t block_rows, block_columns, pitch, buffers;
    ts_span blocks;
    ts_buffer *slots[2];
} Worker;

typedef struct {
    int64_t matrix;
    ts_span rows, columns;
} Block;

static Block block_at(const Worker *worker, int64_t step) {
    const Transpose *p = &worker->problem;
    int64_t down = ts_divide_up(p->m, worker->block_rows);
    int64_t across = ts_divide_up(p->n, worker->block_columns), at = worker->blocks.first + step;
    return (Block){at / down / across, ts_piece(p->m, worker->block_rows, at % down),
                   ts_piece(p->n, worker->block_columns, at / down % across)};
}

static ts_dma get(ts_task *task, const Worker *worker, int64_t step) {
    const Transpose *p = &worker->problem;
    Block block = block_at(worker, step);
    int64_t first = (block.matrix * p->m + block.rows.first) * p->n + block.columns.first;
    int64_t size = p->element_words, words = block.columns.count * size;
    return ts_dma_start(
        task,
        ts_matrix(worker->slots[step % worker->buffers], 0, block.rows.count, words, worker->pitch),
        ts_matrix(p->x, first * size, block.rows.count, words, p->n * size));
}

static ts_dma put(ts_task *task, const Worker *worker, int64_t step) {
    const Transpose *p = &worker->problem;
    Block block = block_at(worker, step);
    int64_t first = (block.matrix * p->n + block.columns.first) * p->m + block.rows.first;
    int64_t size = p->element_words;
    return ts_dma_start(
        task,
        ts_matrix(p->y, first * size, block.columns.count, block.rows.count * size, p->m * size),
        transpose_columns(p, worker->slots[step % worker->buffers], 0, block.rows.count,
                          block.columns.count, worker->pitch));
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    ts_dma puts[2] = {{0}};
    for (int64_t step = 0; step < worker->blocks.count; step++) {
        ts_dma_wait(task, puts[step % worker->buffers]);
        ts_dma_wait(task, get(task, worker, step));
        puts[step % worker->buffers] = put(task, worker, step);
    }
}

// A matrix that is narrower than the edge gets blocks that are longer the other way.
static void shape_blocks(Worker *worker, int64_t edge) {
    const Transpose *p = &worker->problem;
    worker->block_rows = ts_smaller(p->m, edge * edge / ts_smaller(p->n, edge));
    worker->block_columns = ts_smaller(p->n, edge * edge / ts_smaller(p->m, edge));
    int64_t words = worker->block_columns * p->element_words;
    worker->pitch = words + (words % (2 * SKEW_WORDS) ? 0 : SKEW_WORDS);
}

void transpose_plan_blocked(ts_plan *plan) {
    // More workers than this only queue at the DMA engine.
    enum { WORKERS_PER_CLUSTER = 4 };
    const ts_machine *machine = ts_machine_of(plan);
    Worker model = {transpose_of(plan), .buffers = ts_integer(plan, "mapping.buffers")};
    const Transpose *p = &model.problem;
    int64_t per_cluster = ts_smaller(machine->pes_per_cluster, WORKERS_PER_CLUSTER), edge = 128;
    do
        shape_blocks(&model, edge /= 2);
    while (edge > 1 && per_cluster * model.buffers * (model.block_rows * model.pitch + SKEW_WORDS) >
                           machine->scratchpad_words);
    shape_blocks(&model, ts_choose(plan, "mapping.block", edge));
    int64_t blocks =
        p->batch * ts_divide_up(p->m, model.block_rows) * ts_divide_up(p->n, model.block_columns);
    int64_t count = ts_smaller(blocks, ts_smaller(per_cluster * machine->clusters, machine->tiles));
    Worker *workers = ts_host_memory(plan, count, sizeof *workers);
    for (int64_t i = 0; i < count; i++) {
        workers[i] = model;
        workers[i].blocks = ts_share(blocks, count, i);
        ts_place place = ts_in_cluster(i * machine->clusters / count);
        ts_task *task = ts_task_new(plan, (ts_task_def){work, &workers[i], .place = place},
                                    "worker_%" PRId64, i);
        for (int64_t slot = 0; slot < model.buffers; slot++)
            workers[i].slots[slot] =
                ts_local_new(plan, task, "block", model.block_rows * model.pitch);
    }
}
