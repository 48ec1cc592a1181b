// The systolic dot product. Each tile of a line sums its own slice of the terms, which its memory
// tile feeds it, and adds that to the sum that passes along the line.
//
//   feed_0   feed_1   feed_2
//     v        v        v
//   tile_0 > tile_1 > tile_2 > store
#include "kernels/dot/dot.h"

#include "kernels/common/memory_tiles.h"
#include "kernels/common/tile_line.h"

#include <inttypes.h>

typedef struct {
    Dot dot;
    ts_span terms;
    int64_t block;
    ts_channel *a, *b; // at word level, the two take turns on one channel
    ts_channel *west, *east;
} Slice;

static int64_t piece_words(const Slice *slice) {
    return slice->block == 1 ? DOT_RUN_WORDS : slice->block;
}

// Some terms of some rows of a or b. An input of one row serves for every row.
static ts_view terms_of_rows(const Dot *dot, ts_buffer *input, ts_span rows, ts_span terms) {
    int64_t pitch = ts_buffer_words(input) > dot->n ? dot->n : 0;
    return ts_matrix(input, rows.first * pitch + terms.first, rows.count, terms.count, pitch);
}

static void feed(ts_task *task, const void *arguments) {
    const Slice *slice = arguments;
    const Dot *dot = &slice->dot;
    for (ts_span row = {0, 1}; row.first < dot->batch; row.first++) {
        for (int64_t i = 0; i * piece_words(slice) < slice->terms.count; i++) {
            ts_span terms = dot_piece(slice->terms, piece_words(slice), i);
            ts_view a = terms_of_rows(dot, dot->a, row, terms),
                    b = terms_of_rows(dot, dot->b, row, terms);
            if (slice->block == 1) {
                ts_step steps[] = {TS_STEP(TS_MOVE, ts_to(slice->a), ts_in(a)),
                                   TS_STEP(TS_MOVE, ts_to(slice->b), ts_in(b))};
                ts_stream(task, terms.count, steps, TS_COUNT(steps));
            } else {
                ts_send_block(task, slice->a, a);
                ts_send_block(task, slice->b, b);
            }
        }
    }
}

static ts_word sum_piece(ts_task *task, const Slice *slice, int64_t words) {
    if (slice->block > 1) {
        ts_view a = ts_receive_block(task, slice->a, 1, words, NULL);
        return ts_dot(task, a, ts_receive_block(task, slice->b, 1, words, NULL));
    }
    ts_word first = ts_receive(task, slice->a);
    ts_word sum = ts_mul(task, first, ts_receive(task, slice->b));
    TS_APPLY(task, words - 1, TS_FMA, ts_reg(&sum), ts_from(slice->a), ts_from(slice->b),
             ts_reg(&sum));
    return sum;
}

static void compute(ts_task *task, const void *arguments) {
    const Slice *slice = arguments;
    for (int64_t row = 0; row < slice->dot.batch; row++) {
        ts_word sum = {0};
        for (int64_t i = 0; i * piece_words(slice) < slice->terms.count; i++) {
            ts_word part =
                sum_piece(task, slice, dot_piece(slice->terms, piece_words(slice), i).count);
            sum = i ? ts_add(task, sum, part) : part;
        }
        if (slice->west) {
            ts_word before = ts_receive(task, slice->west);
            sum = slice->terms.count ? ts_add(task, before, sum) : before;
        }
        ts_send(task, slice->east, sum);
    }
}

static void store(ts_task *task, const void *arguments) {
    const Slice *last = arguments;
    TS_APPLY(task, last->dot.batch, TS_MOVE, ts_in(ts_range(last->dot.c, 0, last->dot.batch)),
             ts_from(last->east));
}

static int64_t choose_r(ts_plan *plan, const Dot *dot) {
    const ts_machine *machine = ts_machine_of(plan);
    // A slice should be worth its step along the line.
    int64_t r = ts_divide_up(dot->n, machine->has_dma ? 256 : 4);
    if (memory_tiles_follow_ports(plan)) {
        // They set the pace, and the line bends to reach them. A feed sends a number a cycle.
        r = ts_smaller(r, memory_tiles_for(plan, (double)ts_bytes_of(dot->type, 1), 1));
        r = ts_larger(ts_smaller(r, (machine->tiles - 1) / 2), 1);
    } else {
        r = ts_smaller(r, machine->clusters ? 128 : 8);
        while (r > 1 && !ts_fits(plan, 2 * r + 1, r + 1, 2))
            r--;
    }
    r = ts_choose(plan, "mapping.r", r);
    tile_line_expect_room(plan, r, 2 * r + 1);
    return r;
}

static int64_t choose_block(ts_plan *plan, int64_t slice_words) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t block = machine->has_dma ? ts_smaller(slice_words, 1024) : 1;
    // A PE has at most two rings of three blocks, and two of single words.
    while (block > 1 && machine->pes_per_cluster * (6 * block + 64) > machine->scratchpad_words)
        block /= 2;
    return ts_choose(plan, "mapping.block", block);
}

void dot_plan_stream(ts_plan *plan) {
    Dot dot = dot_of(plan);
    int64_t r = choose_r(plan, &dot);
    ts_edge_tiles edge = memory_tiles_on_edge(plan, 2 * r + 1);
    int64_t block = choose_block(plan, ts_divide_up(dot.n, r));
    int64_t words = block == 1 ? 0 : block;
    int64_t tokens = ts_integer(plan, "mapping.buffers") * (words ? 1 : 8);
    Slice *slices = ts_host_memory(plan, r, sizeof *slices);
    ts_task *previous = NULL;
    for (int64_t i = 0; i < r; i++) {
        Slice *slice = &slices[i];
        *slice = (Slice){dot, ts_share(dot.n, r, i), .block = block};
        ts_task *feeder =
            ts_task_new(plan,
                        (ts_task_def){feed, slice, TS_MEMORY,
                                      .place = memory_tile_place(edge, i, ts_on_grid(i, 0))},
                        "feed_%" PRId64, i);
        ts_task *tile =
            ts_task_new(plan, (ts_task_def){compute, slice, TS_COMPUTE, .place = ts_on_grid(i, 1)},
                        "tile_%" PRId64, i);
        slice->a = slice->b =
            ts_channel_new(plan, (ts_channel_def){"a", feeder, tile, words, tokens, dot.type});
        if (words)
            slice->b =
                ts_channel_new(plan, (ts_channel_def){"b", feeder, tile, words, tokens, dot.type});
        if (previous)
            slice->west = slices[i - 1].east =
                ts_channel_new(plan, (ts_channel_def){"sum", previous, tile, .type = dot.sum_type});
        previous = tile;
    }
    ts_task *sink = ts_task_new(
        plan, (ts_task_def){store, &slices[r - 1], TS_IO, .place = ts_on_grid(r, 1)}, "store");
    slices[r - 1].east =
        ts_channel_new(plan, (ts_channel_def){"sum", previous, sink, .type = dot.sum_type});
}
