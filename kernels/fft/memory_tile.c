// A memory tile of the systolic FFT keeps its points by transform, then part, then position. Within
// a stage, butterflies go in that order too, but only as many positions at a time as the compute
// tiles can hold twiddles for.
#include "kernels/fft/array.h"

// Where the tile's points of the first transform start, and how far apart the transforms are.
typedef struct {
    ts_buffer *buffer;
    int64_t first, pitch;
    bool exchanges_parts;
} Points;

static ts_operand word_of(const Points *points, ts_view view, int64_t point, int part) {
    return ts_in(ts_shifted(view, 2 * (points->first + point) + (part ^ points->exchanges_parts)));
}

// One word of each turn of a line.
static ts_view turns_of(const Points *points, const Stage *stage, ts_span positions,
                        int64_t part_pitch, int64_t transforms) {
    ts_view view = ts_strided(points->buffer, 2 * positions.first, positions.count, 2);
    return ts_repeat(ts_repeat(view, stage->parts, 2 * part_pitch), transforms, 2 * points->pitch);
}

// `runs` runs of points in each transform, as a DMA copy takes them.
static ts_view runs_of(const Points *points, int64_t length, int64_t runs, int64_t run_pitch,
                       int64_t transforms) {
    return ts_repeat(ts_matrix(points->buffer, 2 * points->first, runs, 2 * length, 2 * run_pitch),
                     transforms, 2 * points->pitch);
}

static void feed(ts_task *task, const Tile *tile, const Stage *stage, const Links *links,
                 ts_span transforms) {
    const Array *array = tile->array;
    const Fft *fft = &array->fft;
    int64_t length = stage->radix * stage->positions, inputs = stage->abreast * stage->radix;
    int64_t butterflies = fft->n / stage->done / stage->radix, apart = stage->positions;
    int64_t first = stage->positions < butterflies ? links->line * stage->positions : 0;
    Points points = {tile->held, 0, stage->abreast * stage->parts * length,
                     stage->is_first && fft->inverse};
    Points x = {fft->x, transforms.first * fft->n + first, fft->n, fft->inverse};
    if (stage->is_first && array->has_dma) {
        ts_copy(task, ts_range(tile->held, 0, 2 * length * transforms.count),
                runs_of(&x, stage->positions, stage->radix, butterflies, transforms.count));
    } else if (stage->is_first) {
        points = x;
        apart = butterflies;
    }
    for (int64_t i = 0; i * array->held_twiddles < stage->positions; i++) {
        ts_span positions = ts_piece(stage->positions, array->held_twiddles, i);
        TS_APPLY(task, stage->twiddle_sets * 2 * positions.count, TS_MOVE, ts_to(links->out),
                 ts_in(ts_matrix(stage->twiddles, 2 * (first + positions.first),
                                 stage->twiddle_sets, 2 * positions.count, 2 * butterflies)));
        ts_view turns = turns_of(&points, stage, positions, length, transforms.count);
        ts_step steps[2 * FFT_MAX_RADIX], *next = steps;
        for (int64_t j = 0; j < inputs; j++) {
            int64_t point = j / stage->radix * stage->parts * length + j % stage->radix * apart;
            ts_view weights = ts_repeat(
                ts_range(fft->window, first + positions.first + j * butterflies, positions.count),
                transforms.count, 0);
            for (int part = 0; part < 2; part++)
                *next++ =
                    TS_STEP(stage->is_first && fft->window ? TS_MUL : TS_MOVE, ts_to(links->out),
                            word_of(&points, turns, point, part), ts_in(weights));
        }
        ts_stream(task, positions.count * stage->parts * transforms.count, steps,
                  (int)(next - steps));
        ts_flush(task, links->out);
    }
}

static void store(ts_task *task, const Tile *tile, const Stage *stage, const Links *links,
                  ts_span transforms) {
    const Array *array = tile->array;
    const Fft *fft = &array->fft;
    ts_channel *channel = array->is_crossed ? links->results_in : links->in;
    int64_t run = stage->parts * stage->positions, apart = run;
    // The shift exchanges the two halves of the last butterflies' outputs.
    int64_t rotation = stage->is_last && fft->shift ? stage->radix / 2 : 0;
    int64_t output = array->is_crossed ? (links->position + rotation) % stage->radix : 0;
    int64_t first = links->position / stage->radix * run + output * stage->done;
    Points points = {tile->held, 0, stage->sources * run, stage->is_last && fft->inverse};
    Points y = {fft->y, transforms.first * fft->n + first, fft->n, fft->inverse};
    if (stage->is_last && !array->has_dma) {
        points = y;
        apart = stage->abreast * run;
    }
    for (int64_t i = 0; i * array->held_twiddles < stage->positions; i++) {
        ts_span positions = ts_piece(stage->positions, array->held_twiddles, i);
        ts_view turns = turns_of(&points, stage, positions, stage->positions, transforms.count);
        ts_step steps[2 * FFT_MAX_RADIX], *next = steps;
        for (int64_t j = 0; j < stage->sources; j++) {
            // The furthest line's result comes first.
            int64_t source = array->is_crossed ? stage->sources - 1 - j : j ^ rotation;
            for (int part = 0; part < 2; part++)
                *next++ = TS_STEP(TS_MOVE, word_of(&points, turns, source * apart, part),
                                  ts_from(channel));
        }
        ts_stream(task, positions.count * stage->parts * transforms.count, steps,
                  (int)(next - steps));
    }
    if (stage->is_last && array->has_dma)
        ts_copy(task, runs_of(&y, run, stage->sources, stage->abreast * run, transforms.count),
                ts_range(tile->held, 0, 2 * points.pitch * transforms.count));
}

void fft_run_memory_tile(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    for (int64_t i = 0; i * array->group < tile->transforms.count; i++) {
        ts_span group =
            ts_within(tile->transforms, ts_piece(tile->transforms.count, array->group, i));
        for (int number = 0; number < array->stage_count; number++) {
            const Stage *stage = &array->stages[number];
            const Links *links = &tile->links[number % 2];
            if (links->out && links->line < stage->lines)
                feed(task, tile, stage, links, group);
            else if (!links->out && links->position < stage->width)
                store(task, tile, stage, links, group);
        }
    }
}
