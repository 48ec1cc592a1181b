// A row's powers are padded and cut into blocks as long as the window. Any window is
// then the end of one block and the start of the next, so its sum is a suffix plus a prefix. That
// costs what a running sum does, but never subtracts: a strong target leaves no error behind it.
#include "kernels/cfar/row_sums.h"

enum { STEPS_PER_GATE = 3 };

// Adds a term to a sum, or starts the sum with it.
static ts_step sum_step(ts_operand result, ts_operand term, ts_word *sum, bool starts) {
    return TS_STEP(starts ? TS_MOVE : TS_ADD, result, term, ts_reg(sum));
}

// One stream, with a block for each element.
static void sum_short_windows(ts_task *task, const Detector *detector, int64_t blocks) {
    int64_t window = detector->cfar.across.window;
    ts_view powers = ts_strided(detector->buffers[CFAR_POWERS], 0, blocks, window);
    ts_view sums = ts_strided(detector->buffers[CFAR_SUMS], 0, blocks, window);
    ts_word suffixes[CFAR_MOST_IN_REGISTERS + 1], prefix;
    ts_step steps[STEPS_PER_GATE * CFAR_MOST_IN_REGISTERS], *next = steps;
    for (int64_t i = window - 1; i >= 0; i--)
        *next++ = sum_step(i ? ts_reg(&suffixes[i]) : ts_in(sums), ts_in(ts_shifted(powers, i)),
                           &suffixes[i + 1], i == window - 1);
    for (int64_t i = 1; i < window; i++) {
        *next++ =
            sum_step(ts_reg(&prefix), ts_in(ts_shifted(powers, window + i - 1)), &prefix, i == 1);
        *next++ =
            TS_STEP(TS_ADD, ts_in(ts_shifted(sums, i)), ts_reg(&suffixes[i]), ts_reg(&prefix));
    }
    ts_stream(task, blocks, steps, (int)(next - steps));
}

// Two streams: back over each block, and on over the next. A sum waits for its last term, so they
// take several blocks side by side.
static void sum_blocks(ts_task *task, const Detector *detector, ts_span blocks) {
    int64_t window = detector->cfar.across.window;
    ts_word suffixes[CFAR_MOST_ACCUMULATORS] = {{0}}, prefixes[CFAR_MOST_ACCUMULATORS] = {{0}};
    ts_step back[2 * CFAR_MOST_ACCUMULATORS], on[2 * CFAR_MOST_ACCUMULATORS];
    for (int64_t i = 0; i < blocks.count; i++) {
        int64_t end = (blocks.first + i + 1) * window;
        ts_operand suffix = ts_reg(&suffixes[i]), prefix = ts_reg(&prefixes[i]);
        ts_operand later_sums =
            ts_in(ts_range(detector->buffers[CFAR_SUMS], end - window + 1, window - 1));
        back[2 * i] =
            TS_STEP(TS_ADD, suffix, suffix,
                    ts_in(ts_strided(detector->buffers[CFAR_POWERS], end - 1, window, -1)));
        back[2 * i + 1] = TS_STEP(
            TS_MOVE, ts_in(ts_strided(detector->buffers[CFAR_SUMS], end - 1, window, -1)), suffix);
        on[2 * i] = TS_STEP(TS_ADD, prefix, prefix,
                            ts_in(ts_range(detector->buffers[CFAR_POWERS], end, window - 1)));
        on[2 * i + 1] = TS_STEP(TS_ADD, later_sums, later_sums, prefix);
    }
    ts_stream(task, window, back, 2 * (int)blocks.count);
    ts_stream(task, window - 1, on, 2 * (int)blocks.count);
}

static void sum_long_windows(ts_task *task, const Detector *detector, int64_t blocks) {
    for (int64_t i = 0; i < ts_divide_up(blocks, detector->accumulators); i++)
        sum_blocks(task, detector, ts_piece(blocks, detector->accumulators, i));
}

void cfar_sum_rows(ts_task *task, const Detector *detector, Block *block) {
    const CfarAxis *axis = &detector->cfar.across;
    ts_patch sums = block->powers;
    sums.buffer = detector->buffers[CFAR_SUMS];
    block->leading = block_at(block, sums, 0, 0);
    block->trailing = block_at(block, sums, 0, axis->reach + axis->guard + 1);

    // The rows follow one another, so they are summed as one.
    int64_t starts =
        (sums.rows - 1) * sums.pitch + block->trailing.offset + block->trailing.columns;
    int64_t windows = ts_divide_up(starts, axis->window);
    if (detector->sums_in_registers)
        sum_short_windows(task, detector, windows);
    else
        sum_long_windows(task, detector, windows);
}
