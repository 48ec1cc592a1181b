// The data-parallel CFAR. A strip is several short rows, or a part of a long one, which needs the
// gates that its windows reach. Each cluster has a run of strips, which its PEs take in turn.
#include "kernels/cfar/detector.h"
#include "models/include/tilesim_strips.h"

#include <inttypes.h>

typedef struct {
    int64_t height, per_row; // rows in a strip, and strips in a row: one of them is 1
    int64_t gates;           // the most that a strip decides in a row
    int64_t count;
} Strips;

// What one PE needs.
typedef struct {
    Strips strips;
    Detector detector;
} PeWork;

static Strips strips_of(const Cfar *cfar, int64_t chunk) {
    int64_t height = ts_smaller(ts_larger(chunk / cfar->n, 1), cfar->rows);
    int64_t per_row = ts_divide_up(cfar->n, chunk);
    return (Strips){height, per_row, ts_divide_up(cfar->n, per_row),
                    ts_divide_up(cfar->rows, height) * per_row};
}

static ts_region region_of(const void *context, int64_t number) {
    const PeWork *work = context;
    const Cfar *cfar = &work->detector.cfar;
    int64_t per_row = work->strips.per_row;
    return (ts_region){ts_piece(cfar->rows, work->strips.height, number / per_row),
                       ts_share(cfar->n, per_row, number % per_row)};
}

static ts_region cells_needed(const ts_strip *strip) {
    const PeWork *work = strip->context;
    return (ts_region){strip->region.rows,
                       cfar_needed(&work->detector.cfar, strip->region.columns)};
}

static void prepare(ts_task *task, const ts_strip *strip) {
    cfar_prepare(task, &((const PeWork *)strip->context)->detector);
}

static void detect(ts_task *task, ts_strip *strip) {
    const PeWork *work = strip->context;
    cfar_detect(task, &work->detector, strip->region.rows.count, strip->region.columns,
                strip->inputs[0].buffer, strip->output.buffer);
}

// How many PEs a cluster's scratchpad has room for, with room to align each buffer.
static int64_t pes_with_room(const ts_machine *machine, const Cfar *cfar, int64_t chunk,
                             int64_t buffers) {
    enum { ALIGNMENT_WORDS = 56 };
    Strips strips = strips_of(cfar, chunk);
    int64_t cells =
        strips.height * ts_smaller(strips.gates + 2 * cfar->reach, cfar->n) * cfar->parts;
    int64_t rooms = buffers * (cells + strips.height * strips.gates);
    return machine->scratchpad_words /
           (rooms + cfar_detector_words(cfar, strips.height, strips.gates) + ALIGNMENT_WORDS);
}

static int64_t default_chunk(const ts_machine *machine, const Cfar *cfar, int64_t buffers) {
    // A strip should be long beside its reach, which is read and summed again for its neighbour.
    enum { STRIPS_EACH = 4, USUAL = 512, MOST = 4096, REACHES = 16 };
    int64_t share = cfar->n * cfar->rows / machine->tiles, chunk = 1;
    while (chunk < ts_smaller(USUAL, share) || (chunk < MOST && 2 * chunk * STRIPS_EACH <= share) ||
           chunk < ts_smaller(REACHES * cfar->reach, ts_larger(share, cfar->reach)))
        chunk *= 2;
    // Once it is mostly reach, it is better to do with fewer PEs.
    while (chunk > 1 && pes_with_room(machine, cfar, chunk, buffers) <
                            (chunk > 4 * cfar->reach ? machine->pes_per_cluster : 1))
        chunk /= 2;
    return chunk;
}

void cfar_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Cfar cfar = cfar_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t chunk = ts_choose(plan, "mapping.chunk", default_chunk(machine, &cfar, buffers));
    Strips strips = strips_of(&cfar, chunk);
    int64_t room = ts_larger(pes_with_room(machine, &cfar, chunk, buffers), 1);
    int64_t count = ts_smaller(ts_smaller(machine->tiles, machine->clusters * room), strips.count);

    ts_strip_loop loop = {
        .inputs = {{"cells", ts_tensor_patch(plan, "x"), .needs = cells_needed}},
        .output = {"detections", .whole = ts_tensor_patch(plan, "detections")},
        .region = region_of,
        .prepare = prepare,
        .compute = detect,
    };
    PeWork *works = ts_host_memory(plan, count, sizeof *works);
    for (int64_t i = 0; i < count; i++) {
        int64_t cluster = i % machine->clusters, rank = i / machine->clusters;
        ts_span run = ts_share(strips.count, machine->clusters, cluster);
        works[i] = (PeWork){strips, {.cfar = cfar}};
        loop.context = &works[i];
        loop.stride = ts_share(count, machine->clusters, cluster).count;
        loop.strips = (ts_span){run.first + rank, ts_divide_up(run.count - rank, loop.stride)};
        ts_team *pe =
            ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                           "worker_%" PRId64, i);
        works[i].detector =
            cfar_detector_new(plan, ts_team_task(pe, 0), strips.height, strips.gates);
    }
}
