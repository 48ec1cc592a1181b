// The CFAR that Hoffmann and Lebak reject: every row is split over a line of R tiles. A tile's
// arithmetic shrinks with R, but it still handles a row's worth of words: the cells of the tiles
// after it, and the detections of those before.
//
//   source > tile_0 > tile_1 > tile_2 > sink
#include "kernels/cfar/decide.h"
#include "kernels/cfar/detector.h"
#include "kernels/cfar/transfer.h"
#include "kernels/common/tile_line.h"

#include <inttypes.h>

typedef struct {
    Cfar cfar;
    int64_t token_words;
    ts_channel *in, *out;
    // Of a compute tile:
    Detector detector;
    ts_span gates;
    int64_t first_passed; // the first gate that a later tile needs
    ts_buffer *cells;
} Tile;

static ts_span gates_needed(const Cfar *cfar, ts_span gates) {
    return ts_clip((ts_span){0, cfar->across.length}, gates.first - cfar->across.reach,
                   ts_end(gates) + cfar->across.reach);
}

static void send_rows(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Cfar *cfar = &tile->cfar;
    cfar_send(task, tile->out, tile->token_words,
              ts_range(cfar->x, 0, cfar->rows * cfar->across.length * cfar->parts));
}

static void store_detections(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    cfar_receive(task, tile->in, tile->token_words,
                 ts_range(tile->cfar.detections, 0, tile->cfar.rows * tile->cfar.across.length));
}

static void detect(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Cfar *cfar = &tile->cfar;
    ts_span needed = gates_needed(cfar, tile->gates);
    int64_t kept = needed.count * cfar->parts,
            own = (tile->first_passed - needed.first) * cfar->parts;
    int64_t others = (cfar->across.length - needed.first) * cfar->parts - kept;
    cfar_store_factors(task, &tile->detector);
    for (int64_t row = 0; row < cfar->rows; row++) {
        TS_APPLY(task, own, TS_MOVE, ts_in(ts_range(tile->cells, 0, own)), ts_from(tile->in));
        TS_APPLY(task, kept - own, TS_MOVE, ts_in(ts_range(tile->cells, own, kept - own)),
                 ts_pass(tile->in, tile->out));
        TS_APPLY(task, others, TS_MOVE, ts_to(tile->out), ts_from(tile->in));
        const Source sources[CFAR_SOURCES] = {
            {{{row, 1}, needed}, ts_dense(tile->cells, 1, needed.count, cfar->parts)}};
        if (tile->gates.count)
            cfar_detect(task, &tile->detector, (ts_region){{row, 1}, tile->gates}, sources,
                        ts_dense(tile->cells, 1, tile->gates.count, 1));
        TS_APPLY(task, tile->gates.first, TS_MOVE, ts_to(tile->out), ts_from(tile->in));
        TS_APPLY(task, tile->gates.count, TS_MOVE, ts_to(tile->out),
                 ts_in(ts_range(tile->cells, 0, tile->gates.count)));
    }
}

// Cells only move on along the line, and a tile keeps none from one row to the next.
static void expect_plain_rows(ts_plan *plan, const Cfar *cfar) {
    const char *lacking = cfar_has_two_axes(cfar)           ? "window_rows or guard_rows"
                          : cfar->across.edges == CFAR_WRAP ? "edges that wrap"
                                                            : NULL;
    if (lacking)
        ts_refuse(plan, "mapping.schedule", "schedule split takes no %s (use schedule: quadrants)",
                  lacking);
}

void cfar_plan_split(ts_plan *plan) {
    // With its two ends, as many tiles as RAW has.
    enum { USUAL_R = 14 };
    Detector detector = cfar_detector_of(plan);
    Cfar cfar = detector.cfar;
    expect_plain_rows(plan, &cfar);
    int64_t room = ts_machine_of(plan)->tiles;
    int64_t r = ts_choose(plan, "mapping.r", ts_larger(ts_smaller(USUAL_R, room - 2), 1));
    tile_line_expect_room(plan, r, r + 2);
    int64_t columns = r + 2;
    while (columns > 1 && !ts_fits(plan, 1, columns, 1))
        columns--;
    Tile *tiles = ts_host_memory(plan, r + 2, sizeof *tiles);
    ts_task *last = NULL;
    for (int64_t i = 0; i < r + 2; i++) {
        Tile *tile = &tiles[i];
        *tile = (Tile){cfar,
                       .token_words = cfar_token_words(plan, ts_machine_of(plan)->pes_per_cluster)};
        ts_task_def def = {i ? store_detections : send_rows, tile, TS_IO,
                           tile_line_place(i, columns), true};
        ts_task *task;
        if (i == 0 || i > r) {
            task = ts_task_new(plan, def, i ? "sink" : "source");
        } else {
            def.run = detect;
            def.role = TS_COMPUTE;
            task = ts_task_new(plan, def, "tile_%" PRId64, i - 1);
            tile->gates = ts_share(cfar.across.length, r, i - 1);
            tile->first_passed = i < r
                                     ? gates_needed(&cfar, ts_share(cfar.across.length, r, i)).first
                                     : cfar.across.length;
            tile->cells = ts_local_new_of(plan, task, "cells", cfar.type,
                                          gates_needed(&cfar, tile->gates).count * cfar.parts);
            tile->detector = detector;
            cfar_detector_add_buffers(plan, &tile->detector, task, 1, tile->gates.count);
        }
        if (last)
            tile->in = tile[-1].out = ts_channel_new(
                plan, (ts_channel_def){"line", last, task, tile->token_words, .type = cfar.type});
        last = task;
    }
}
