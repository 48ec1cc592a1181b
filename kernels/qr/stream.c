// Lays out the systolic QR that array.h describes.
#include "kernels/common/tile_memory.h"
#include "kernels/qr/array.h"
#include "kernels/qr/array_grid.h"
#include "kernels/qr/rotation.h"
#include "models/include/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// Tiles hold back a token until it is full. That cannot deadlock while a ring has room for more
// rows than one token can hold, and a row takes from 1 to 7 words.
enum { RING_TOKENS = 8 };

// Each token costs a wait, but the array fills more slowly with long ones. The sum of the two is
// least at a root of the rows that flow between two fillings, over the edge. A tile has up to eight
// rings, which get half of its share of the scratchpad.
static int64_t default_block(const ts_machine *machine, const Qr *qr, int64_t r) {
    int64_t room = machine->scratchpad_words / machine->pes_per_cluster / 16 / (RING_TOKENS + 1);
    int64_t best = llround(sqrt((double)(qr->m * ts_divide_up(qr->n, r)) / (1.5 * (double)r)));
    return machine->has_dma ? ts_larger(ts_smaller(ts_smaller(best, 64), room), 1) : 1;
}

static ts_buffer *memory_new(ts_plan *plan, const Tile *tile, const char *name, int64_t words) {
    return tile_memory_new(plan, tile->task, name, TS_FLOAT32, words, 1);
}

static ts_task_def task_of(const Tile *tile, void (*run)(ts_task *, const void *), ts_role role) {
    ts_place place = ts_on_grid(tile->array->x + tile->column, tile->array->y + tile->row + 1);
    return (ts_task_def){run, tile, role, .place = place};
}

static void plan_column_tile(ts_plan *plan, Tile *tile) {
    const Array *array = tile->array;
    int64_t rows = array->blocks > 1 ? array->qr.m : 0;
    tile->task = ts_task_new(plan, task_of(tile, qr_run_column_tile, TS_MEMORY), "%s%s_%" PRId64,
                             array->prefix, tile->row < 0 ? "north" : "south", tile->column);
    tile->store = memory_new(plan, tile, "columns", array->blocks * rows * array->qr.width);
    if (tile->column == 0)
        tile->weights = memory_new(plan, tile, "weights", rows);
}

static void plan_rotation_tile(ts_plan *plan, Tile *tile) {
    const Qr *qr = &tile->array->qr;
    int64_t slots = (qr->q ? tile->array->blocks : 1) * (qr->m + 1);
    tile->task = ts_task_new(plan, task_of(tile, qr_run_rotation_tile, TS_MEMORY),
                             "%seast_%" PRId64, tile->array->prefix, tile->row);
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
                                 "%stile_%" PRId64 "_%" PRId64, tile->array->prefix, tile->row,
                                 tile->column);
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

static void plan_array(ts_plan *plan, const Array *array) {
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

void qr_plan_stream(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Qr qr = qr_of(plan);
    ArrayGrid grid = qr_choose_arrays(plan);
    int64_t block = ts_choose(plan, "mapping.block", default_block(machine, &qr, grid.r));
    if (block > 1 && !machine->has_dma)
        ts_note_unused(plan, (const char *const[]){"mapping.block"}, 1, "machines with DMA");
    Array *arrays = ts_host_memory(plan, grid.count, sizeof *arrays);
    for (int64_t i = 0; i < grid.count; i++) {
        arrays[i] = (Array){qr,
                            grid.r,
                            ts_divide_up(qr.n, grid.r),
                            machine->has_dma ? block : 0,
                            .matrices = ts_share(qr.batch, grid.count, i),
                            .x = i % grid.across * (grid.r + 1),
                            .y = i / grid.across * (grid.r + 2)};
        if (grid.count > 1)
            snprintf(arrays[i].prefix, sizeof arrays[i].prefix, "array_%" PRId64 "_", i);
        plan_array(plan, &arrays[i]);
    }
}
