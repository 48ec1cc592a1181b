// The arithmetic of the direct schedule, on either unit of a PE.
#include "kernels/conv2d/direct.h"

static int64_t output_count(const DirectBlock *block) {
    const int64_t *count = block->outputs.count;
    return count[0] * count[1] * count[2];
}

// ---- The vector unit ----

// With the weights of some taps in registers, it is one stream with a multiply-add for each.
static void stream_taps(ts_task *task, const DirectBlock *block, ts_span taps, double scale) {
    ts_patch weights = block->weights;
    bool starts = block->is_first && taps.first == 0;
    bool ends = block->is_last && ts_end(taps) == weights.rows * weights.columns;
    ts_word sum;
    ts_operand so_far = ts_in(block->sums);
    ts_step steps[DIRECT_MOST_TAPS + 1];
    int count = 0;
    for (int64_t tap = taps.first; tap < ts_end(taps); tap++) {
        int64_t row = tap / weights.columns, column = tap % weights.columns;
        ts_word weight =
            ts_load(task, weights.buffer, weights.offset + row * weights.pitch + column);
        ts_view pixels = ts_shifted(block->pixels, row * block->pitch + column);
        ts_op op = starts && count == 0 ? TS_MUL : TS_FMA;
        steps[count++] = TS_STEP(op, ts_reg(&sum), ts_each(weight), ts_in(pixels), so_far);
        so_far = ts_reg(&sum);
    }
    if (ends && scale != 1)
        steps[count++] = TS_STEP(TS_MUL, ts_reg(&sum), so_far, ts_each(ts_constant(task, scale)));
    steps[count - 1].result = ts_in(ends ? block->outputs : block->sums);
    ts_stream(task, output_count(block), steps, count);
}

// ---- The matrix unit ----

// A view's longest straight lines run along axis 0 or 1. This is one of them, as a row.
static ts_view line_of(ts_view view, int axis, int64_t index) {
    int64_t others = view.count[1 - axis];
    int64_t first =
        view.offset + index % others * view.stride[1 - axis] + index / others * view.stride[2];
    return ts_repeat(ts_strided(view.buffer, first, view.count[axis], view.stride[axis]), 1, 0);
}

// A line of weights, times the lines of pixels under its taps, adds to a line of outputs.
static void multiply_lines(ts_task *task, const DirectBlock *block, bool stores_outputs) {
    ts_patch weights = block->weights;
    int64_t next_tap = 1, next_line = block->pitch;
    if (weights.rows >= weights.columns) {
        weights = ts_patch_transposed(weights);
        next_tap = block->pitch;
        next_line = 1;
    }
    int axis = block->outputs.count[1] > block->outputs.count[0];
    for (int64_t line = 0; line * block->outputs.count[axis] < output_count(block); line++) {
        ts_view sums = line_of(block->sums, axis, line),
                pixels = line_of(block->pixels, axis, line);
        pixels.count[1] = weights.columns;
        pixels.stride[1] = next_tap;
        for (int64_t i = 0; i < weights.rows; i++) {
            ts_patch taps = ts_crop(weights, (ts_span){i, 1}, (ts_span){0, weights.columns});
            bool ends = stores_outputs && i + 1 == weights.rows;
            conv2d_multiply_add(task, ends ? line_of(block->outputs, axis, line) : sums,
                                block->is_first && i == 0 ? (ts_view){0} : sums,
                                ts_patch_part(taps, 0), ts_shifted(pixels, i * next_line));
        }
    }
}

void direct_filter_block(ts_task *task, const Direct *direct, const DirectBlock *block) {
    int64_t taps = block->weights.rows * block->weights.columns;
    double scale = direct->conv.scale;
    ts_operand outputs = ts_in(block->outputs);
    if (taps == 0) {
        if (block->is_last)
            TS_APPLY(task, output_count(block), TS_MOVE, outputs, ts_each((ts_word){0}));
    } else if (direct->multiplies) {
        multiply_lines(task, block, block->is_last && scale == 1);
        if (block->is_last && scale != 1)
            TS_APPLY(task, output_count(block), TS_MUL, outputs, ts_in(block->sums),
                     ts_each(ts_constant(task, scale)));
    } else {
        for (int64_t i = 0; i * direct->held_taps < taps; i++)
            stream_taps(task, block, ts_piece(taps, direct->held_taps, i), scale);
    }
}
