// Lays out the systolic solve that array.h describes or, for many small matrices, gives each tile
// whole ones.
#include "kernels/common/systolic_array.h"
#include "kernels/common/tile_memory.h"
#include "kernels/common/triangular_whole.h"
#include "kernels/solve/array.h"
#include "kernels/solve/substitute.h"

#include <inttypes.h>

// It is no larger than the problem.
static Array array_of(const Solve *p, int64_t r) {
    int64_t systems = p->a.is_shared ? 1 : p->batch;
    int64_t length = p->batch / systems * p->columns;
    return (Array){*p, ts_smaller(r, p->n), ts_smaller(r, length), systems, .length = length};
}

static int64_t default_r(ts_plan *plan, const Solve *p) {
    Array array = array_of(p, ts_machine_of(plan)->clusters ? 128 : 8);
    int64_t r = ts_larger(array.rows, array.columns);
    for (; r > 1 && !systolic_array_fits(plan, array.rows, array.columns); array = array_of(p, r))
        r--;
    return r;
}

// Tiles hold back a token until it is full or their phase ends, so a ring must have room for
// several.
enum { RING_TOKENS = 8 };

// A tile has up to four such rings, which get half of its share of the scratchpad.
static int64_t default_token(const ts_machine *machine, const Solve *p) {
    int64_t room = machine->scratchpad_words / machine->pes_per_cluster / 8 / (RING_TOKENS + 1);
    return ts_larger(ts_smaller(ts_smaller(p->n * p->parts / 8, 32), room), 1);
}

static const Array *array_new(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Solve p = solve_of(plan);
    int64_t r = ts_choose(plan, "mapping.r", default_r(plan, &p));
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    *array = array_of(&p, r);
    systolic_array_expect_tiles(plan, array->rows * array->columns, array->rows + array->columns);
    array->token_words = machine->has_dma ? default_token(machine, &p) : 0;
    return array;
}

static void connect(ts_plan *plan, Tile *tile, Tile *west, Tile *north, const Tile *keeper) {
    const Array *array = tile->array;
    ts_number_type type = ts_buffer_type(array->problem.x.buffer);
    tile->west = west->east = ts_channel_new(
        plan, (ts_channel_def){"a", west->task, tile->task, array->token_words, RING_TOKENS, type});
    tile->north = north->south =
        ts_channel_new(plan, (ts_channel_def){"x", north->task, tile->task, array->token_words,
                                              RING_TOKENS, type});
    for (int64_t part = 0; part < array->problem.parts; part++)
        tile->results[part] = ts_channel_new(
            plan, (ts_channel_def){"result", tile->task, keeper->task, .tokens = 1, .type = type});
}

static void plan_task(ts_plan *plan, Tile *tile, void (*run)(ts_task *, const void *),
                      const char *name) {
    bool computes = tile->row >= 0 && tile->column >= 0;
    ts_task_def def = {run, tile, computes ? TS_COMPUTE : TS_MEMORY,
                       .place = ts_on_grid(tile->column + 1, tile->row + 1)};
    if (computes)
        tile->task =
            ts_task_new(plan, def, "%s_%" PRId64 "_%" PRId64, name, tile->row, tile->column);
    else
        tile->task =
            ts_task_new(plan, def, "%s_%" PRId64, name, ts_larger(tile->row, tile->column));
}

static void plan_array(ts_plan *plan) {
    ts_leave_matrix_unit(plan);
    const Array *array = array_new(plan);
    const Solve *p = &array->problem;
    int64_t rows = array->rows, columns = array->columns;
    Tile *tiles = ts_host_memory(plan, rows * columns + rows + columns, sizeof *tiles);
    Tile *wests = tiles + rows * columns, *norths = wests + rows;
    for (int64_t i = 0; i < rows; i++) {
        wests[i] = (Tile){array, .row = i, .column = -1};
        plan_task(plan, &wests[i], solve_run_west_tile, "west");
    }
    for (int64_t j = 0; j < columns; j++) {
        norths[j] = (Tile){array, .row = -1, .column = j, .first_of_column = &tiles[j]};
        plan_task(plan, &norths[j], solve_run_north_tile, "north");
        norths[j].solved = tile_memory_new(plan, norths[j].task, "solved",
                                           ts_buffer_type(p->x.buffer), p->n * p->parts, 1);
    }
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j++) {
            Tile *tile = &tiles[i * columns + j];
            *tile = (Tile){array, .row = i, .column = j};
            plan_task(plan, tile, solve_run_compute_tile, "tile");
            connect(plan, tile, j ? tile - 1 : &wests[i], i ? tile - columns : &norths[j],
                    &norths[j]);
        }
    }
}

static void solve_in_place(ts_task *task, const void *problem, ts_buffer *const *rooms,
                           int64_t matrix) {
    const Solve *p = problem;
    ts_patch t = solve_matrix(p, &p->a, matrix);
    substitute_invert_pivots(task, rooms, t);
    substitute(task, p, rooms, t, solve_matrix(p, &p->b, matrix),
               solve_matrix(p, &(Stack){.whole = p->x}, matrix));
}

// The array works on one triangle at a time, so a narrow one leaves most of the machine idle. Where
// both would fill it, a tile that works alone saves the array's phases but must load and store.
// That is a gain with real numbers, while its matrices fit its cache.
static bool prefers_array(ts_plan *plan, const Solve *p) {
    const ts_machine *machine = ts_machine_of(plan);
    if (ts_given_or(plan, "mapping.r", 0) || !machine->clusters)
        return true;
    if (!systolic_array_fits(plan, 1, 1))
        return false;
    if (p->batch == 1)
        return true;
    Array array = array_of(p, default_r(plan, p));
    int64_t in_array = array.rows * array.columns, alone = whole_default_tiles(machine, p->batch);
    bool is_cached = p->n * (p->n + 2 * p->columns) <= machine->cache_words;
    return p->parts == 1 && is_cached ? alone < in_array : alone < 2 * in_array;
}

void solve_plan_stream(ts_plan *plan) {
    static const char *const array_keys[] = {"mapping.r"};
    Solve *p = ts_host_memory(plan, 1, sizeof *p);
    *p = solve_of(plan);
    if (ts_choose(plan, "mapping.systolic", prefers_array(plan, p))) {
        plan_array(plan);
        return;
    }
    ts_note_unused(plan, array_keys, TS_COUNT(array_keys), "the systolic mapping");
    TileWork work = {p, p->batch, substitute_room_sizes(p, p->n, p->columns), solve_in_place};
    whole_plan_on_tiles(plan, work, whole_default_tiles(ts_machine_of(plan), p->batch));
}
