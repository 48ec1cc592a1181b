// Hoffmann and Lebak's CFAR. Each tile takes whole rows, which enter by the corner of its quadrant,
// and its detections leave the same way.
//
//   corner_0 - tile_0_0   tile_0_1 - corner_1
//   corner_2 - tile_1_0   tile_1_1 - corner_3
#include "kernels/cfar/detector.h"
#include "kernels/cfar/transfer.h"

#include <inttypes.h>

enum { CORNERS = 4 };

typedef struct {
    Detector detector;
    int64_t first_row, row_step, token_words;
    ts_channel *in, *out;
    ts_buffer *row;
} Tile;

typedef struct {
    ts_task *task;
    int64_t count;
    Tile *tiles; // the nearest first
} Corner;

static void detect(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Cfar *cfar = &tile->detector.cfar;
    if (tile->first_row < cfar->rows)
        cfar_prepare(task, &tile->detector);
    for (int64_t row = tile->first_row; row < cfar->rows; row += tile->row_step) {
        cfar_receive(task, tile->in, tile->token_words,
                     ts_range(tile->row, 0, cfar->n * cfar->parts));
        cfar_detect_in_place(task, &tile->detector, (ts_span){0, cfar->n}, tile->row);
        cfar_send(task, tile->out, tile->token_words, ts_range(tile->row, 0, cfar->n));
    }
}

// Goes round the quadrant, taking each tile's last results and giving it its next row.
static void serve(ts_task *task, const void *arguments) {
    const Corner *corner = arguments;
    const Cfar *cfar = &corner->tiles->detector.cfar;
    int64_t step = corner->tiles->row_step, words = cfar->n * cfar->parts;
    for (int64_t first = 0; first < cfar->rows + step; first += step) {
        for (const Tile *tile = corner->tiles; tile < corner->tiles + corner->count; tile++) {
            int64_t row = first + tile->first_row;
            if (first && row - step < cfar->rows)
                cfar_receive(task, tile->out, tile->token_words,
                             ts_range(cfar->detections, (row - step) * cfar->n, cfar->n));
            if (row < cfar->rows)
                cfar_send(task, tile->in, tile->token_words, ts_range(cfar->x, row * words, words));
        }
    }
}

// A single tile is a single quadrant.
static int64_t tiles_for(int64_t r) {
    return r * r + (r > 1 ? CORNERS : 1);
}

static int64_t default_r(ts_plan *plan) {
    // The corners can keep no larger array busy.
    int64_t r = ts_machine_of(plan)->has_dma ? 8 : 4;
    while (r > 1 && !ts_fits(plan, tiles_for(r), r, r))
        r--;
    return r;
}

static void plan_tile(ts_plan *plan, Corner *corner, int64_t x, int64_t y) {
    Cfar cfar = cfar_of(plan);
    Tile *tile = &corner->tiles[corner->count++];
    ts_task *task = ts_task_new(
        plan, (ts_task_def){detect, tile, TS_COMPUTE, ts_on_grid(x + 1, y), .needs_memory = true},
        "tile_%" PRId64 "_%" PRId64, y, x);
    int64_t words = tile->token_words = cfar_token_words(plan);
    tile->row = ts_local_new_of(plan, task, "row", cfar.type, cfar.n * cfar.parts);
    tile->detector = cfar_detector_new(plan, task, 1, cfar.n);
    tile->in =
        ts_channel_new(plan, (ts_channel_def){"row", corner->task, task, words, .type = cfar.type});
    tile->out = ts_channel_new(plan, (ts_channel_def){"detections", task, corner->task, words,
                                                      .type = ts_buffer_type(cfar.detections)});
}

static void plan_quadrant(ts_plan *plan, Corner *corner, int index, int64_t r) {
    bool is_east = index % 2, is_south = index / 2;
    int64_t columns = ts_share(r, 2, is_east).count, rows = ts_share(r, 2, is_south).count;
    if (!columns || !rows)
        return;
    ts_place place = ts_on_grid(is_east ? r + 1 : 0, is_south ? r - 1 : 0);
    corner->task =
        ts_task_new(plan, (ts_task_def){serve, corner, TS_IO, .place = place}, "corner_%d", index);
    corner->tiles = ts_host_memory(plan, columns * rows, sizeof(Tile));
    for (int64_t hops = 0; hops < columns + rows; hops++)
        for (int64_t y = ts_larger(hops - columns + 1, 0); y <= ts_smaller(hops, rows - 1); y++)
            plan_tile(plan, corner, is_east ? r - 1 - (hops - y) : hops - y,
                      is_south ? r - 1 - y : y);
}

void cfar_plan_quadrants(ts_plan *plan) {
    int64_t r = ts_choose(plan, "mapping.r", default_r(plan)), tiles = 0;
    if (!ts_fits(plan, tiles_for(r), 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " tiles, but there is room for %" PRId64, r,
                  tiles_for(r), ts_machine_of(plan)->tiles);
    Corner *corners = ts_host_memory(plan, CORNERS, sizeof *corners);
    for (int i = 0; i < CORNERS; i++) {
        plan_quadrant(plan, &corners[i], i, r);
        tiles += corners[i].count;
    }
    // The rows are dealt to the quadrants in turn, so that even a few use all the corners.
    for (int64_t rank = 0, row = 0; row < tiles; rank++) {
        for (Corner *corner = corners; corner < corners + CORNERS; corner++) {
            if (rank < corner->count) {
                corner->tiles[rank].first_row = row++;
                corner->tiles[rank].row_step = tiles;
            }
        }
    }
}
