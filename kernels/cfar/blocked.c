// The data-parallel CFAR. Each cluster has a run of strips, which its PEs take in turn.
#include "kernels/cfar/chunk.h"
#include "kernels/cfar/decide.h"
#include "kernels/cfar/detector.h"
#include "models/include/driver.h"

#include <inttypes.h>

typedef struct {
    Detector detector;
    Strips strips;
} Mapping;

static const Cfar *cfar_in(const ts_strip *strip) {
    return &((const Mapping *)strip->context)->detector.cfar;
}

static ts_region strip_at(const void *context, int64_t number) {
    const Mapping *mapping = context;
    return cfar_strip(&mapping->detector.cfar, mapping->strips, number);
}

static ts_region near_cells(const ts_strip *strip) {
    return cfar_source_region(cfar_in(strip), strip->region, CFAR_NEAR);
}

static ts_region far_columns(const ts_strip *strip) {
    return cfar_source_region(cfar_in(strip), strip->region, CFAR_FAR_COLUMNS);
}

static ts_region far_rows(const ts_strip *strip) {
    return cfar_source_region(cfar_in(strip), strip->region, CFAR_FAR_ROWS);
}

static ts_region far_corner(const ts_strip *strip) {
    return cfar_source_region(cfar_in(strip), strip->region, CFAR_FAR_CORNER);
}

static ts_region all_cells(const ts_strip *strip) {
    return cfar_sources_hull(cfar_in(strip), strip->region);
}

static Detector detector_of(const ts_strip *strip) {
    Detector detector = ((const Mapping *)strip->context)->detector;
    for (int i = 0; i < CFAR_BUFFERS; i++)
        detector.buffers[i] = strip->scratch[i];
    return detector;
}

static void prepare(ts_task *task, const ts_strip *strip) {
    Detector detector = detector_of(strip);
    cfar_store_factors(task, &detector);
}

static void detect(ts_task *task, ts_strip *strip) {
    Detector detector = detector_of(strip);
    Source sources[CFAR_SOURCES];
    for (int i = 0; i < CFAR_SOURCES; i++)
        sources[i] =
            (Source){cfar_source_region(&detector.cfar, strip->region, i), strip->inputs[i]};
    cfar_detect(task, &detector, strip->region, sources, strip->output);
}

// A fused stage has its input in one room.
static void detect_fused(ts_task *task, ts_strip *strip) {
    Detector detector = detector_of(strip);
    const Source sources[CFAR_SOURCES] = {{all_cells(strip), strip->inputs[0]}};
    cfar_detect(task, &detector, strip->region, sources, strip->output);
}

// The PEs of a fused group share a strip in whole cells. One that is about as tall as a window
// keeps a share from being mostly halo, but it must divide a matrix.
static int64_t fused_cell_rows(const CfarAxis *down) {
    int64_t rows = ts_larger(2 * down->reach, 1);
    while (down->length % rows)
        rows--;
    return rows;
}

static void offer_fusion(ts_plan *plan, ts_strip_loop loop, const Mapping *mapping) {
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    const Cfar *cfar = &mapping->detector.cfar;
    if (cfar_sums_in_blocks(cfar) && mapping->strips.width < cfar->across.window) {
        ts_decline_fusion(plan,
                          "it cuts its last axis every %" PRId64
                          " gates, within its window of %" PRId64 " (mapping.chunk)",
                          mapping->strips.width, cfar->across.window);
        return;
    }
    for (int i = CFAR_NEAR + 1; i < CFAR_SOURCES; i++)
        loop.inputs[i] = (ts_strip_input){0};
    loop.inputs[CFAR_NEAR].needs = all_cells;
    loop.compute = detect_fused;
    loop.region = NULL;
    loop.height = fused_cell_rows(&cfar->down);
    loop.width = ts_larger(cfar->across.window, 1);
    int64_t run_rows = cfar_has_two_axes(cfar) ? cfar->down.length : 0;
    ts_offer_fusion(plan, (ts_fusion){loop, run_rows, .unused_keys = unused_keys});
}

static ts_strip_loop loop_of(ts_plan *plan, const Mapping *mapping) {
    const Cfar *cfar = &mapping->detector.cfar;
    ts_patch x = ts_tensor_patch(plan, "x");
    ts_strip_loop loop = {
        .context = mapping,
        .inputs = {[CFAR_NEAR] = {"cells", x, .needs = near_cells},
                   [CFAR_FAR_COLUMNS] = {"far columns", x, .needs = far_columns},
                   [CFAR_FAR_ROWS] = {"far rows", x, .needs = far_rows},
                   [CFAR_FAR_CORNER] = {"far corner", x, .needs = far_corner}},
        .output = {"detections", .whole = ts_tensor_patch(plan, "detections")},
        .region = strip_at,
        .prepare = prepare,
        .compute = detect,
    };
    for (int i = 0; i < CFAR_SOURCES; i++)
        if (!cfar_source_cells(cfar, mapping->strips, i))
            loop.inputs[i] = (ts_strip_input){0};
    for (int i = 0; i < CFAR_BUFFERS; i++)
        loop.scratch[i] = cfar_scratch(cfar, i);
    return loop;
}

void cfar_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Mapping *mapping = ts_host_memory(plan, 1, sizeof *mapping);
    mapping->detector = cfar_detector_of(plan);
    const Cfar *cfar = &mapping->detector.cfar;
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t chunk = ts_choose(plan, "mapping.chunk", cfar_default_chunk(plan, cfar, buffers));
    Strips strips = mapping->strips = cfar_strips(cfar, chunk);
    int64_t count = cfar_workers(machine, cfar, strips, buffers);

    ts_strip_loop loop = loop_of(plan, mapping);
    for (int64_t i = 0; i < count; i++) {
        int64_t cluster = i % machine->clusters, rank = i / machine->clusters;
        ts_span run = ts_share(strips.count, machine->clusters, cluster);
        loop.stride = ts_share(count, machine->clusters, cluster).count;
        loop.strips = (ts_span){run.first + rank, ts_divide_up(run.count - rank, loop.stride)};
        ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                       "worker_%" PRId64, i);
    }
    offer_fusion(plan, loop, mapping);
}
