// The data-parallel CFAR. The cells are cut into patches: several short rows, or a part of a long
// one with the gates that its windows reach. Each cluster has a run of them, which its PEs take in
// turn, each by its own DMA.
#include "kernels/cfar/detector.h"

#include <inttypes.h>

typedef struct {
    int64_t rows, parts; // rows in a patch, and patches in a row: one of them is 1
    int64_t gates,
        cells; // the most that a patch decides in a row, and the most words that it reads
    int64_t count;
} Patches;

typedef struct {
    Detector detector;
    Patches patches;
    int64_t first, stride, end; // of the patches that it takes
    int64_t buffers;
    ts_buffer *cells[2], *detections[2];
} Worker;

static Patches patches_of(const Cfar *cfar, int64_t chunk) {
    int64_t rows = ts_smaller(ts_larger(chunk / cfar->n, 1), cfar->rows);
    int64_t parts = ts_divide_up(cfar->n, chunk), gates = ts_divide_up(cfar->n, parts);
    return (Patches){rows, parts, gates,
                     rows * ts_smaller(gates + 2 * cfar->reach, cfar->n) * cfar->parts,
                     ts_divide_up(cfar->rows, rows) * parts};
}

static ts_span rows_of(const Worker *worker, int64_t patch) {
    return ts_piece(worker->detector.cfar.rows, worker->patches.rows,
                    patch / worker->patches.parts);
}

static ts_span gates_of(const Worker *worker, int64_t patch) {
    return ts_share(worker->detector.cfar.n, worker->patches.parts, patch % worker->patches.parts);
}

static ts_dma fetch(ts_task *task, const Worker *worker, int64_t patch, int64_t slot) {
    const Cfar *cfar = &worker->detector.cfar;
    if (patch >= worker->end)
        return (ts_dma){0};
    ts_span rows = rows_of(worker, patch), needed = cfar_needed(cfar, gates_of(worker, patch));
    int64_t words = rows.count * needed.count * cfar->parts;
    return ts_dma_start(
        task, ts_range(worker->cells[slot], 0, words),
        ts_range(cfar->x, (rows.first * cfar->n + needed.first) * cfar->parts, words));
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Cfar *cfar = &worker->detector.cfar;
    int64_t stride = worker->stride;
    ts_dma gets[2] = {fetch(task, worker, worker->first, 0)}, puts[2] = {{0}};
    // By now every PE has asked for its first patch, so no second one gets in their way.
    cfar_prepare(task, &worker->detector);
    if (worker->buffers == 2)
        gets[1] = fetch(task, worker, worker->first + stride, 1);
    for (int64_t patch = worker->first; patch < worker->end; patch += stride) {
        int64_t slot = (patch - worker->first) / stride % worker->buffers;
        ts_span rows = rows_of(worker, patch), gates = gates_of(worker, patch);
        int64_t words = rows.count * gates.count;
        ts_dma_wait(task, gets[slot]);
        ts_dma_wait(task, puts[slot]);
        cfar_detect(task, &worker->detector, rows.count, gates, worker->cells[slot],
                    worker->detections[slot]);
        puts[slot] = ts_dma_start(
            task, ts_range(cfar->detections, rows.first * cfar->n + gates.first, words),
            ts_range(worker->detections[slot], 0, words));
        gets[slot] = fetch(task, worker, patch + worker->buffers * stride, slot);
    }
}

// How many PEs a cluster's scratchpad has room for, with room to align each buffer.
static int64_t workers_with_room(const ts_machine *machine, const Cfar *cfar, int64_t chunk,
                                 int64_t buffers) {
    enum { ALIGNMENT_WORDS = 56 };
    Patches patches = patches_of(cfar, chunk);
    return machine->scratchpad_words /
           (buffers * (patches.cells + patches.rows * patches.gates) +
            cfar_detector_words(cfar, patches.rows, patches.gates) + ALIGNMENT_WORDS);
}

static int64_t default_chunk(const ts_machine *machine, const Cfar *cfar, int64_t buffers) {
    // A patch should be long beside its reach, which is read and summed again for its neighbour.
    enum { PATCHES_EACH = 4, USUAL = 512, MOST = 4096, REACHES = 16 };
    int64_t share = cfar->n * cfar->rows / machine->tiles, chunk = 1;
    while (chunk < ts_smaller(USUAL, share) ||
           (chunk < MOST && 2 * chunk * PATCHES_EACH <= share) ||
           chunk < ts_smaller(REACHES * cfar->reach, ts_larger(share, cfar->reach)))
        chunk *= 2;
    // Once it is mostly reach, it is better to do with fewer PEs.
    while (chunk > 1 && workers_with_room(machine, cfar, chunk, buffers) <
                            (chunk > 4 * cfar->reach ? machine->pes_per_cluster : 1))
        chunk /= 2;
    return chunk;
}

void cfar_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Cfar cfar = cfar_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t chunk = ts_choose(plan, "mapping.chunk", default_chunk(machine, &cfar, buffers));
    Patches patches = patches_of(&cfar, chunk);
    int64_t room = ts_larger(workers_with_room(machine, &cfar, chunk, buffers), 1);
    int64_t count = ts_smaller(ts_smaller(machine->tiles, machine->clusters * room), patches.count);
    Worker *workers = ts_host_memory(plan, count, sizeof *workers);
    for (int64_t i = 0; i < count; i++) {
        int64_t cluster = i % machine->clusters;
        ts_span run = ts_share(patches.count, machine->clusters, cluster);
        ts_task *task =
            ts_task_new(plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(cluster)},
                        "worker_%" PRId64, i);
        workers[i] = (Worker){cfar_detector_new(plan, task, patches.rows, patches.gates),
                              patches,
                              run.first + i / machine->clusters,
                              ts_share(count, machine->clusters, cluster).count,
                              run.first + run.count,
                              .buffers = buffers};
        for (int64_t slot = 0; slot < buffers; slot++) {
            workers[i].cells[slot] = ts_local_new(plan, task, "cells", patches.cells);
            workers[i].detections[slot] =
                ts_local_new(plan, task, "detections", patches.rows * patches.gates);
        }
    }
}
