// Lays out the systolic QR that array.h describes.
#include "kernels/qr/array.h"
#include "kernels/qr/rotation.h"

#include <inttypes.h>

static int64_t tiles_for(int64_t r) {
    return r * (r + 3);
}

// Tiles hold back a token until it is full. That cannot deadlock while a ring has room for more
// rows than one token can hold, and a row takes from 1 to 7 words.
enum { RING_TOKENS = 8 };

// A tile has up to eight rings, which get half of its share of the scratchpad.
static int64_t default_block(const ts_machine *machine, const Qr *qr) {
    int64_t room = machine->scratchpad_words / machine->pes_per_cluster / 16 / (RING_TOKENS + 1);
    return machine->has_dma ? ts_larger(ts_smaller(ts_smaller(qr->m / 8, 64), room), 1) : 1;
}

static const Array *array_new(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    Qr qr = qr_of(plan);
    int64_t r = ts_smaller(qr.n, machine->clusters ? 128 : 8);
    while (r > 1 && !ts_fits(plan, tiles_for(r), r + 1, r + 2))
        r--;
    r = ts_choose(plan, "mapping.r", r);
    if (r * r > machine->tiles || !ts_fits(plan, tiles_for(r), 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, r * r, 3 * r, machine->tiles);
    int64_t block = ts_choose(plan, "mapping.block", default_block(machine, &qr));
    *array = (Array){qr, r, ts_divide_up(qr.n, r), machine->has_dma ? block : 0,
                     .matrices = {0, qr.batch}};
    return array;
}

// What does not fit in half of the tile's share of the scratchpad goes to DDR.
static ts_buffer *memory_new(ts_plan *plan, const Tile *tile, const char *name, int64_t words) {
    const ts_machine *machine = ts_machine_of(plan);
    return 2 * words <= machine->scratchpad_words / machine->pes_per_cluster
               ? ts_local_new(plan, tile->task, name, words)
               : ts_global_new(plan, name, words);
}

static ts_task_def task_of(const Tile *tile, void (*run)(ts_task *, const void *), ts_role role) {
    return (ts_task_def){run, tile, role, .place = ts_on_grid(tile->column, tile->row + 1)};
}

static void plan_column_tile(ts_plan *plan, Tile *tile) {
    const Array *array = tile->array;
    int64_t rows = array->blocks > 1 ? array->qr.m : 0;
    tile->task = ts_task_new(plan, task_of(tile, qr_run_column_tile, TS_MEMORY), "%s_%" PRId64,
                             tile->row < 0 ? "north" : "south", tile->column);
    tile->store = memory_new(plan, tile, "columns", array->blocks * rows * array->qr.width);
    if (tile->column == 0)
        tile->weights = memory_new(plan, tile, "weights", rows);
}

static void plan_rotation_tile(ts_plan *plan, Tile *tile) {
    const Qr *qr = &tile->array->qr;
    int64_t slots = (qr->q ? tile->array->blocks : 1) * (qr->m + 1);
    tile->task = ts_task_new(plan, task_of(tile, qr_run_rotation_tile, TS_MEMORY), "east_%" PRId64,
                             tile->row);
    tile->store =
        memory_new(plan, tile, "rotations", slots * rotation_words(qr->width, true).count);
    tile->runs = memory_new(plan, tile, "runs", slots);
}

static void connect(ts_plan *plan, const char *name, Tile *from, Direction direction, Tile *to) {
    from->out[direction] = to->in[direction] =
        ts_channel_new(plan, (ts_channel_def){name, from->task, to->task, to->array->token_words,
                                              .tokens = RING_TOKENS});
}

static void plan_tile(ts_plan *plan, Tile *tile) {
    int64_t r = tile->array->r;
    bool is_in_array = tile->row >= 0 && tile->row < r;
    if (!is_in_array)
        plan_column_tile(plan, tile);
    else if (tile->column == r)
        plan_rotation_tile(plan, tile);
    else
        tile->task = ts_task_new(plan, task_of(tile, qr_run_compute_tile, TS_COMPUTE),
                                 "tile_%" PRId64 "_%" PRId64, tile->row, tile->column);
    if (tile->row >= 0 && tile->column < r) {
        connect(plan, "rows", tile - (r + 1), DOWN, tile);
        connect(plan, "rows", tile, UP, tile - (r + 1));
    }
    if (tile->column > 0 && is_in_array) {
        connect(plan, "rotations", tile - 1, EAST, tile);
        connect(plan, "rotations", tile, WEST, tile - 1);
    } else if (tile->column > 0 && tile->column == r - 1) {
        connect(plan, "weights", tile, WEST, tile - tile->column);
    }
}

void qr_plan_stream(ts_plan *plan) {
    const Array *array = array_new(plan);
    int64_t r = array->r;
    Tile *tile = ts_host_memory(plan, (r + 2) * (r + 1), sizeof *tile);
    for (int64_t row = -1; row <= r; row++) {
        for (int64_t column = 0; column <= r; column++, tile++) {
            *tile = (Tile){array, .row = row, .column = column};
            if (column < r || (row >= 0 && row < r))
                plan_tile(plan, tile);
        }
    }
}
