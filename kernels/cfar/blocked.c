// The data-parallel CFAR. A strip is several short rows, or a part of a long one, which needs the
// gates that its windows reach. Each cluster has a run of strips, which its PEs take in turn.
#include "kernels/cfar/detector.h"
#include "models/include/driver.h"

#include <inttypes.h>

typedef struct {
    int64_t height, gates;
    int64_t count;
} Strips;

// A row is cut at multiples of the window if a chunk holds one, so that no sum depends on where.
static Strips strips_of(const Cfar *cfar, int64_t chunk) {
    int64_t height = ts_smaller(ts_larger(chunk / cfar->n, 1), cfar->rows);
    int64_t even = ts_divide_up(cfar->n, ts_divide_up(cfar->n, chunk));
    int64_t windows = ts_smaller(ts_divide_up(even, cfar->window), chunk / cfar->window);
    int64_t gates = windows && even < cfar->n ? windows * cfar->window : even;
    int64_t per_row = ts_divide_up(cfar->n, gates);
    return (Strips){height, gates, ts_divide_up(cfar->rows, height) * per_row};
}

static ts_region cells_needed(const ts_strip *strip) {
    const Detector *detector = strip->context;
    return (ts_region){strip->region.rows, cfar_needed(&detector->cfar, strip->region.columns)};
}

static Detector detector_of(const ts_strip *strip) {
    Detector detector = *(const Detector *)strip->context;
    for (int i = 0; i < CFAR_BUFFERS; i++)
        detector.buffers[i] = strip->scratch[i];
    return detector;
}

static void prepare(ts_task *task, const ts_strip *strip) {
    Detector detector = detector_of(strip);
    cfar_prepare(task, &detector);
}

static void detect(ts_task *task, ts_strip *strip) {
    Detector detector = detector_of(strip);
    cfar_detect(task, &detector, strip->region.columns, strip->inputs[0], strip->output);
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

static void offer_fusion(ts_plan *plan, ts_strip_loop loop, const Cfar *cfar) {
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    if (loop.width < ts_smaller(cfar->window, cfar->n)) {
        ts_decline_fusion(plan,
                          "it cuts its last axis every %" PRId64
                          " gates, within its window of %" PRId64 " (mapping.chunk)",
                          loop.width, cfar->window);
        return;
    }
    loop.height = 1;
    loop.width = cfar->window;
    ts_offer_fusion(plan, (ts_fusion){loop, .unused_keys = unused_keys});
}

void cfar_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Cfar cfar = cfar_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t chunk = ts_choose(plan, "mapping.chunk", default_chunk(machine, &cfar, buffers));
    Strips strips = strips_of(&cfar, chunk);
    int64_t room = ts_larger(pes_with_room(machine, &cfar, chunk, buffers), 1);
    int64_t count = ts_smaller(ts_smaller(machine->tiles, machine->clusters * room), strips.count);

    Detector *detector = ts_host_memory(plan, 1, sizeof *detector);
    *detector = cfar_detector_of(plan);
    ts_strip_loop loop = {
        .context = detector,
        .inputs = {{"cells", ts_tensor_patch(plan, "x"), .needs = cells_needed}},
        .output = {"detections", .whole = ts_tensor_patch(plan, "detections")},
        .height = strips.height,
        .width = strips.gates,
        .prepare = prepare,
        .compute = detect,
    };
    for (int i = 0; i < CFAR_BUFFERS; i++)
        loop.scratch[i] = cfar_scratch(&cfar, i);
    for (int64_t i = 0; i < count; i++) {
        int64_t cluster = i % machine->clusters, rank = i / machine->clusters;
        ts_span run = ts_share(strips.count, machine->clusters, cluster);
        loop.stride = ts_share(count, machine->clusters, cluster).count;
        loop.strips = (ts_span){run.first + rank, ts_divide_up(run.count - rank, loop.stride)};
        ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                       "worker_%" PRId64, i);
    }
    offer_fusion(plan, loop, &cfar);
}
