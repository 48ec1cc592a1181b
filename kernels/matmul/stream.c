// Hoffmann and Lebak's systolic multiply. In each phase the R x R compute tiles keep one block of c
// each, while rows of a flow in from the west and columns of b from the north. Results go back
// west.
//
//            north_0   north_1
//               v         v
//   west_0 > tile_0_0 > tile_0_1
//               v         v
//   west_1 > tile_1_0 > tile_1_1
#include "kernels/matmul/matmul.h"

#include <inttypes.h>

typedef struct {
    int64_t down, across;
} Phase;

typedef struct {
    Matmul problem;
    int64_t r, block;
    Phase phases;  // how many there are
    int64_t steps; // tokens of a or b in a phase
    bool overlaps; // a result can wait in its channel while the next phase starts
} Array;

typedef struct Tile {
    const Array *array;
    ts_task *task;
    int64_t row, column;
    ts_channel *west, *north, *east, *south, *result;
    ts_buffer *sums;
    const struct Tile *first_of_row; // for a west tile
} Tile;

// The rows or columns of c that a row or column of tiles has in a phase. At c's edge there may be
// none.
static ts_span rows_of(const Array *array, Phase phase, int64_t row) {
    return ts_piece(array->problem.m, array->block, phase.down * array->r + row);
}

static ts_span columns_of(const Array *array, Phase phase, int64_t column) {
    return ts_piece(array->problem.n, array->block, phase.across * array->r + column);
}

static Phase after(const Array *array, Phase phase) {
    return phase.across + 1 < array->phases.across ? (Phase){phase.down, phase.across + 1}
                                                   : (Phase){phase.down + 1, 0};
}

static void multiply_words(ts_task *task, const Tile *tile, ts_channel *east, ts_channel *south) {
    ts_word sum = {0};
    TS_APPLY(task, tile->array->problem.k, TS_FMA, ts_reg(&sum), ts_pass(tile->west, east),
             ts_pass(tile->north, south), ts_reg(&sum));
    ts_send(task, tile->result, sum);
}

static void multiply_blocks(ts_task *task, const Tile *tile, ts_channel *east, ts_channel *south,
                            int64_t rows, int64_t columns) {
    const Array *array = tile->array;
    ts_view c = ts_matrix(tile->sums, 0, rows, columns, columns);
    for (int64_t step = 0; step < array->steps; step++) {
        int64_t terms = ts_piece(array->problem.k, array->block, step).count;
        ts_view a = ts_receive_block(task, tile->west, rows, terms, east);
        ts_view b = ts_receive_block(task, tile->north, terms, columns, south);
        ts_block_multiply(task, c, step ? TS_ACCUMULATE : TS_SET, a, b);
    }
    ts_send_block(task, tile->result, c);
}

static void compute(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    for (Phase phase = {0}; phase.down < array->phases.down; phase = after(array, phase)) {
        int64_t rows = rows_of(array, phase, tile->row).count;
        int64_t columns = columns_of(array, phase, tile->column).count;
        ts_channel *east = columns_of(array, phase, tile->column + 1).count ? tile->east : NULL;
        ts_channel *south = rows_of(array, phase, tile->row + 1).count ? tile->south : NULL;
        if (rows && columns && array->block == 1)
            multiply_words(task, tile, east, south);
        else if (rows && columns)
            multiply_blocks(task, tile, east, south, rows, columns);
    }
}

// A single load or store would convert a number of another type, which a stream passes on as it is.
static bool is_one_float(ts_view view) {
    return view.count[0] * view.count[1] == 1 && ts_buffer_type(view.buffer) == TS_FLOAT32;
}

static void feed_words(ts_task *task, ts_channel *channel, ts_view view, int64_t count) {
    if (is_one_float(view))
        ts_send(task, channel, ts_load(task, view.buffer, view.offset));
    else
        TS_APPLY(task, count, TS_MOVE, ts_to(channel), ts_in(view));
}

// Sends some of a phase's tokens: of a from a west tile, or of b from a north one.
static void feed(ts_task *task, const Tile *tile, Phase phase, int64_t first, int64_t end) {
    const Array *array = tile->array;
    const Matmul *p = &array->problem;
    ts_channel *channel = tile->east ? tile->east : tile->south;
    ts_span mine =
        tile->east ? rows_of(array, phase, tile->row) : columns_of(array, phase, tile->column);
    int64_t stride = array->block == 1 ? end - first : 1;
    for (int64_t step = first; mine.count && step < end; step += stride) {
        ts_span terms =
            array->block == 1 ? (ts_span){first, stride} : ts_piece(p->k, array->block, step);
        ts_view view = tile->east ? matmul_patch(p->a, p->k, mine, terms)
                                  : matmul_patch(p->b, p->n, terms, mine);
        if (array->block == 1)
            feed_words(task, channel, view, terms.count);
        else
            ts_send_block(task, channel, view);
    }
}

static void store_result(ts_task *task, const Tile *from, Phase phase) {
    const Array *array = from->array;
    ts_span rows = rows_of(array, phase, from->row),
            columns = columns_of(array, phase, from->column);
    ts_view c = matmul_patch(array->problem.c, array->problem.n, rows, columns);
    if (!rows.count || !columns.count)
        return;
    if (array->block > 1)
        ts_copy(task, c, ts_receive_block(task, from->result, rows.count, columns.count, NULL));
    else if (is_one_float(c))
        ts_store(task, c.buffer, c.offset, ts_receive(task, from->result));
    else
        TS_APPLY(task, 1, TS_MOVE, ts_in(c), ts_from(from->result));
}

// The last phase's results are stored among this phase's loads, each about when it arrives.
static void feed_and_store(ts_task *task, const void *arguments) {
    enum { LEAD_TOKENS = 3 };
    const Tile *tile = arguments;
    const Array *array = tile->array;
    feed(task, tile, (Phase){0}, 0, array->steps);
    for (Phase last = {0}, phase; last.down < array->phases.down; last = phase) {
        phase = after(array, last);
        int64_t sent = 0, steps = phase.down < array->phases.down ? array->steps : 0;
        for (int64_t column = 0; column < array->r; column++) {
            int64_t due = array->overlaps ? ts_smaller(column + LEAD_TOKENS, steps) : 0;
            feed(task, tile, phase, sent, due);
            sent = due;
            store_result(task, &tile->first_of_row[column], last);
        }
        feed(task, tile, phase, sent, steps);
    }
}

static void feed_only(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    for (Phase phase = {0}; phase.down < array->phases.down; phase = after(array, phase))
        feed(task, tile, phase, 0, array->steps);
}

// The memory tiles take a row and a column of the grid, or else its edge ports.
static bool array_fits(ts_plan *plan, int64_t r) {
    int64_t tiles = r * (r + 2), side = tiles > ts_machine_of(plan)->tiles ? r : r + 1;
    return ts_fits(plan, tiles, side, side);
}

static int64_t default_r(ts_plan *plan, const Matmul *p) {
    int64_t r = ts_smaller(ts_larger(p->m, p->n), ts_machine_of(plan)->clusters ? 128 : 8);
    while (r > 1 && !array_fits(plan, r))
        r--;
    return r;
}

static int64_t default_block(const ts_machine *machine, const Matmul *p, int64_t r) {
    // No PE has more blocks than this in its rings.
    int64_t blocks = ts_larger(15, 2 * r + 3) * ts_smaller(machine->pes_per_cluster, r * (r + 2));
    int64_t block = machine->has_dma ? ts_smaller(32, ts_divide_up(ts_larger(p->m, p->n), r)) : 1;
    while (block > 1 &&
           blocks * (ts_words_of(p->sum_type, block * block) + 8) > machine->scratchpad_words)
        block /= 2;
    return block;
}

static void expect_types(ts_plan *plan, const Matmul *p) {
    if (ts_block_of(p->type) > 1 || ts_block_of(p->output_type) > 1)
        ts_refuse(plan, ts_block_of(p->type) > 1 ? "problem.type" : "problem.output_type",
                  "block floating point needs the blocked style, on a machine with DMA: the stream "
                  "style has float32, float16, bfloat16, int32, int16, int8 and uint8");
    if (matmul_narrows_sums(p))
        ts_refuse(plan, "problem.sum_type", "the stream style keeps its sums in float32");
}

static const Array *array_new(ts_plan *plan) {
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    const Matmul *p = &array->problem;
    array->problem = matmul_of(plan);
    expect_types(plan, p);
    int64_t r = array->r = ts_choose(plan, "mapping.r", default_r(plan, p));
    if (!ts_fits(plan, r * (r + 2), 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, r * r, 2 * r, ts_machine_of(plan)->tiles);
    array->block = ts_choose(plan, "mapping.block", default_block(ts_machine_of(plan), p, r));
    array->phases =
        (Phase){ts_divide_up(p->m, r * array->block), ts_divide_up(p->n, r * array->block)};
    array->steps = ts_divide_up(p->k, array->block);
    array->overlaps = array->block == 1 || ts_machine_of(plan)->has_dma;
    return array;
}

static void connect(ts_plan *plan, Tile *tile, Tile *west, Tile *north, const Tile *store) {
    const Array *array = tile->array;
    const Matmul *p = &array->problem;
    int64_t words = array->block == 1 ? 0 : array->block * array->block;
    int64_t tokens = ts_integer(plan, "mapping.buffers") * (words ? 1 : 8);
    tile->west = west->east =
        ts_channel_new(plan, (ts_channel_def){"a", west->task, tile->task, words, tokens, p->type});
    tile->north = north->south = ts_channel_new(
        plan, (ts_channel_def){"b", north->task, tile->task, words, tokens, p->type});
    tile->result = ts_channel_new(
        plan, (ts_channel_def){"c", tile->task, store->task, words, 1, p->output_type});
    tile->sums = ts_local_new_of(plan, tile->task, "sums", p->sum_type, words);
}

void matmul_plan_stream(ts_plan *plan) {
    const Array *array = array_new(plan);
    int64_t r = array->r;
    Tile *tiles = ts_host_memory(plan, r * (r + 2), sizeof *tiles);
    Tile *wests = tiles + r * r, *norths = wests + r;
    for (int64_t i = 0; i < r; i++) {
        wests[i] = (Tile){array, .row = i, .first_of_row = &tiles[i * r]};
        wests[i].task = ts_task_new(
            plan,
            (ts_task_def){feed_and_store, &wests[i], TS_MEMORY, .place = ts_on_grid(0, i + 1)},
            "west_%" PRId64, i);
        norths[i] = (Tile){array, .column = i};
        norths[i].task = ts_task_new(
            plan, (ts_task_def){feed_only, &norths[i], TS_MEMORY, .place = ts_on_grid(i + 1, 0)},
            "north_%" PRId64, i);
    }
    for (int64_t i = 0; i < r; i++) {
        for (int64_t j = 0; j < r; j++) {
            Tile *tile = &tiles[i * r + j];
            *tile = (Tile){array, .row = i, .column = j};
            tile->task = ts_task_new(
                plan, (ts_task_def){compute, tile, TS_COMPUTE, .place = ts_on_grid(j + 1, i + 1)},
                "tile_%" PRId64 "_%" PRId64, i, j);
            connect(plan, tile, j ? tile - 1 : &wests[i], i ? tile - r : &norths[j], &wests[i]);
        }
    }
}
