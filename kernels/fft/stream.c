// Hoffmann and Lebak's FFT: radix R on R x R compute tiles. In the even stages each row is a line
// that does one butterfly at a time. Its inputs flow in from the west, tile k makes output k, and
// the outputs go north, to be the inputs of the odd stages. There the columns are the lines.
//
//            north_0   north_1
//               ^         ^
//   west_0 > tile_0_0 > tile_0_1
//               ^         ^
//   west_1 > tile_1_0 > tile_1_1
//
// Radix 2 on another R has too few outputs for the columns. Each row then has transforms of its
// own, which go to and fro between a west and an east memory tile.
#include "kernels/common/given_keys.h"
#include "kernels/common/sizes.h"
#include "kernels/fft/turn.h"

#include <inttypes.h>

// Where channels are rings in scratchpad.
enum { TOKEN_WORDS = 256, RING_TOKENS = 4 };

static ts_buffer *twiddle_table(ts_plan *plan, const Fft *fft, const Stage *stage) {
    int64_t length = fft->n / stage->done, count = length / stage->radix;
    int64_t total = 2 * count * stage->twiddle_sets;
    double *words = ts_host_memory(plan, total, sizeof *words), *next = words;
    double size = stage->scale / stage->twiddle_scale;
    for (int64_t set = 0; set < stage->twiddle_sets; set++)
        for (int64_t p = 0; p < count; p++, next += 2)
            fft_root(next, size, stage->twiddle_sets == 1 ? p : p * set, length);
    return ts_table_new_of(plan, "twiddles", fft->type, words, total);
}

static void plan_stages(ts_plan *plan, Array *array, int64_t radix) {
    int64_t n = array->fft.n, r = array->r, done = 1;
    do {
        Stage *stage = &array->stages[array->stage_count++];
        int64_t points = ts_smaller(radix, n / done), positions = n / done / points;
        *stage = (Stage){points,
                         .abreast = 1,
                         .done = done,
                         .lines = r,
                         .width = r,
                         .sources = points,
                         .parts = done,
                         .positions = positions,
                         .twiddle_sets = 1,
                         .is_first = done == 1,
                         .is_last = positions == 1};
        if (array->is_crossed) {
            // The first stage has one part, which the lines share. Later ones have parts to spare.
            int64_t parts = ts_larger(done / r, 1);
            stage->abreast = ts_smaller(r / points, parts);
            stage->parts = parts / stage->abreast;
            stage->sources = stage->lines = stage->is_first ? ts_smaller(r, positions) : r;
            stage->positions /= stage->is_first ? stage->lines : 1;
            stage->width = stage->abreast * points;
            stage->twiddle_sets = r > 2 ? stage->width : 1;
        }
        // Integer twiddles would lose bits if they were stored with the scale.
        stage->scale = fft_scale(&array->fft, done, done * points);
        stage->twiddle_scale = ts_is_integer(array->fft.type) ? stage->scale / array->fft.one : 1;
        stage->twiddles = twiddle_table(plan, &array->fft, stage);
        done *= points;
    } while (done < n);
}

// The memory tiles apply a window, which they cannot do from edge ports.
static bool has_room(ts_plan *plan, int64_t r, bool applies_window) {
    int64_t tiles = r * (r + 2);
    return ts_fits(plan, tiles, r, r) && (!applies_window || tiles <= ts_machine_of(plan)->tiles);
}

// Radix 4 is the most efficient, but a mesh of a fixed size is best filled. An array shrinks for a
// window only if there are too few transforms for most tiles to have their own.
static int64_t default_r(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    bool shrinks = ts_is_given(plan, "window") && 2 * fft_of(plan).batch < machine->tiles;
    int64_t r = machine->clusters && !machine->has_dma && !placement_is_given(plan) ? 8 : 4;
    while (r > 1 && !has_room(plan, r, shrinks))
        r /= 2;
    return r;
}

// That a memory tile holds of each transform.
static int64_t held_words(const Array *array) {
    return 2 * array->fft.n / (array->is_crossed ? array->stages[0].lines : 1);
}

// The words that a memory tile can reach quickly.
static int64_t room_of(const ts_machine *machine, int64_t r, int64_t tasks) {
    // Memory tiles may share a scratchpad with each other, and with their channels' rings.
    if (machine->has_dma)
        return machine->scratchpad_words * 3 / 4 / ts_smaller(2 * r, machine->pes_per_cluster);
    // With more tasks than tiles they are on edge ports, which have no cache.
    return machine->cache_words && tasks <= machine->tiles ? machine->cache_words
                                                           : machine->scratchpad_words;
}

static Array *array_new(ts_plan *plan) {
    // A butterfly's inputs, a twiddle and the sums under way.
    enum { WORKING_REGISTERS = 16, MOST_TWIDDLES = 64 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t r = ts_choose(plan, "mapping.r", default_r(plan));
    int64_t radix = ts_choose(plan, "mapping.radix", r == 4 || r == 8 ? r : 2);
    if (radix != r && radix != 2)
        ts_refuse(plan, "mapping.r",
                  "radix %" PRId64 " runs on an array of that edge, but r is %" PRId64
                  " (leave r out, or use radix 2)",
                  radix, r);
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    *array = (Array){fft_of(plan), r, .is_crossed = radix == r, .has_dma = machine->has_dma};
    array->held_twiddles =
        ts_smaller(ts_larger((machine->register_words - WORKING_REGISTERS) / 2, 1), MOST_TWIDDLES);
    plan_stages(plan, array, radix);
    return array;
}

static Tile *tile_new(ts_plan *plan, const Array *array, ts_span transforms) {
    Tile *tile = ts_host_memory(plan, 1, sizeof *tile);
    *tile = (Tile){array, .transforms = transforms};
    return tile;
}

static Tile *compute_tile_new(ts_plan *plan, const Array *array, ts_span transforms, int64_t row,
                              int64_t column) {
    Tile *tile = tile_new(plan, array, transforms);
    ts_place place = ts_on_grid(column + 1, row + array->is_crossed);
    tile->task =
        ts_task_new(plan, (ts_task_def){fft_run_compute_tile, tile, TS_COMPUTE, .place = place},
                    "tile_%" PRId64 "_%" PRId64, row, column);
    tile->held =
        ts_local_new_of(plan, tile->task, "twiddles", array->fft.type, 2 * array->held_twiddles);
    tile->turn = ts_host_memory(plan, 1, sizeof *tile->turn);
    tile->links[0] = (Links){row, .position = column};
    tile->links[1] = array->is_crossed ? (Links){column, .position = row}
                                       : (Links){row, .position = array->r - 1 - column};
    return tile;
}

// It feeds a line in half of the stages, and stores the results of one position in the others.
static Tile *memory_tile_new(ts_plan *plan, const Array *array, ts_span transforms,
                             const char *side, int64_t index, ts_place place) {
    Tile *tile = tile_new(plan, array, transforms);
    tile->task =
        ts_task_new(plan, (ts_task_def){fft_run_memory_tile, tile, TS_MEMORY, .place = place},
                    "%s_%" PRId64, side, index);
    tile->held = ts_local_new_of(plan, tile->task, "points", array->fft.type,
                                 ts_smaller(array->group, transforms.count) * held_words(array));
    tile->links[0] = tile->links[1] = (Links){index, .position = array->is_crossed ? index : 0};
    return tile;
}

static ts_channel *channel_new(ts_plan *plan, const char *name, const Tile *from, const Tile *to) {
    const Array *array = from->array;
    // Tiles that share one butterfly pass its differences and products on.
    bool passes_only_points = array->is_crossed && array->r > 2;
    ts_number_type type = passes_only_points ? array->fft.type : ts_sum_type(array->fft.type, 4, 1);
    return ts_channel_new(plan,
                          (ts_channel_def){name, from->task, to->task,
                                           array->has_dma ? TOKEN_WORDS : 0, RING_TOKENS, type});
}

// `far` is further from the memory tile that feeds both in the stages of this parity.
static void join(ts_plan *plan, Tile *near, Tile *far, int parity) {
    near->links[parity].out = far->links[parity].in = channel_new(plan, "points", near, far);
    Links *back = &far->links[!parity], *on = &near->links[!parity];
    if (near->array->is_crossed)
        back->results_out = on->results_in = channel_new(plan, "results", far, near);
    else
        back->out = on->in = channel_new(plan, "points", far, near);
}

static void plan_row(ts_plan *plan, const Array *array, int64_t row, ts_span transforms,
                     Tile **above) {
    Tile *last = memory_tile_new(plan, array, transforms, "west", row,
                                 ts_on_grid(0, row + array->is_crossed));
    for (int64_t column = 0; column < array->r; column++) {
        Tile *tile = compute_tile_new(plan, array, transforms, row, column);
        join(plan, last, tile, 0);
        if (array->is_crossed)
            join(plan, above[column], tile, 1);
        last = above[column] = tile;
    }
    if (!array->is_crossed)
        join(plan, last,
             memory_tile_new(plan, array, transforms, "east", row, ts_on_grid(array->r + 1, row)),
             0);
}

// Where there is DMA, what does not suit it is refused, since the blocked style takes that.
static bool suits_array(ts_plan *plan) {
    Fft fft = fft_of(plan);
    const char *lack = fft.n != fft_round_down(fft.n) ? "a length n that is no power of two"
                       : fft.inner > 1                ? "an axis other than the last"
                       : fft.real                     ? "real input (problem.real)"
                                                      : NULL;
    if (lack && ts_machine_of(plan)->has_dma)
        ts_refuse(plan, "mapping.style",
                  "the systolic FFT cannot take %s (use style: blocked, or leave it out)", lack);
    if (lack || !fft.window || ts_machine_of(plan)->has_dma)
        return !lack;
    return has_room(plan, ts_given_or(plan, "mapping.r", default_r(plan)), true);
}

void fft_plan_stream(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    if (!suits_array(plan)) {
        fft_plan_lone_tiles(plan);
        return;
    }
    Array *array = array_new(plan);
    int64_t r = array->r, batch = array->fft.batch;
    int64_t rows = array->is_crossed ? r : ts_smaller(r, batch);
    if (!ts_fits(plan, rows * (r + 2), 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, rows * r, 2 * rows, machine->tiles);
    // The groups are equal, and as large as fit.
    int64_t each = array->is_crossed ? batch : ts_divide_up(batch, rows);
    int64_t fitting = ts_larger(
        room_of(machine, r, rows * (r + 2)) / ts_words_of(array->fft.type, held_words(array)), 1);
    array->group = ts_choose(plan, "mapping.group", size_of_even_pieces(each, fitting));
    ts_span all = {0, batch};
    Tile **above = ts_host_memory(plan, r, sizeof(Tile *));
    for (int64_t i = 0; array->is_crossed && i < r; i++)
        above[i] = memory_tile_new(plan, array, all, "north", i, ts_on_grid(i + 1, 0));
    for (int64_t row = 0; row < rows; row++)
        plan_row(plan, array, row, array->is_crossed ? all : ts_share(batch, rows, row), above);
}
