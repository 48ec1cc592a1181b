// A half of a window is a side and the halves of two caps:
//
//     c c c c c            A box's sum is a moving sum down its columns, and then one along those.
//     s s . . .            The caps are as wide as each other, so they share the second.
//     s s . . x
//     s s . . .
//     c c c c
//
// A moving sum is made by doubling: runs of 2, 4, 8 and so on, each from two of the last. That
// never subtracts, so a strong target leaves no error behind it. It has the PE's lanes on both
// axes, and gives the same bits wherever a block starts.
#include "kernels/cfar/box_sums.h"

// The planes of the detector's sums. The first two are as tall as the powers, and the others as the
// block.
enum { SPARE, COLUMN_SUMS, BOTH_CAPS, SIDE_SUMS, CAP_SUMS, PLANES };
enum { TALL_PLANES = 2, MOST_TERMS = 3 };

static int64_t plane_offset(const Cfar *cfar, int64_t rows, int64_t gates, int plane) {
    int64_t halos = ts_smaller(plane, TALL_PLANES) * 2 * cfar->down.reach;
    return (plane * rows + halos) * (gates + 2 * cfar->across.reach);
}

int64_t cfar_box_numbers(const Cfar *cfar, int64_t rows, int64_t gates) {
    return plane_offset(cfar, rows, gates, PLANES);
}

typedef struct {
    int count;
    ts_patch patches[MOST_TERMS]; // of one size
} Terms;

static void add_term(Terms *terms, ts_patch patch) {
    terms->patches[terms->count++] = patch;
}

// Returns where the sum is: at the start of the room, unless there is only one term.
static ts_patch add_up(ts_task *task, const Terms *terms, ts_patch room) {
    ts_patch first = terms->patches[0];
    if (terms->count == 1)
        return first;
    ts_patch sum = ts_crop(room, (ts_span){0, first.rows}, (ts_span){0, first.columns});
    ts_word partial;
    ts_step steps[MOST_TERMS - 1];
    for (int i = 1; i < terms->count; i++)
        steps[i - 1] =
            TS_STEP(TS_ADD, i + 1 < terms->count ? ts_reg(&partial) : ts_in(ts_patch_view(sum)),
                    i > 1 ? ts_reg(&partial) : ts_in(ts_patch_view(first)),
                    ts_in(ts_patch_view(terms->patches[i])));
    ts_stream(task, sum.rows * sum.columns, steps, terms->count - 1);
    return sum;
}

typedef enum { DOWN, ACROSS } Direction;

// Without so many of its first rows or columns, and so many of its last.
static ts_patch trimmed(ts_patch patch, Direction direction, int64_t first, int64_t last) {
    ts_span rows = {0, patch.rows}, columns = {0, patch.columns};
    ts_span *along = direction == DOWN ? &rows : &columns;
    *along = (ts_span){first, along->count - first - last};
    return ts_crop(patch, rows, columns);
}

// The sums of each `length` neighbours. Each binary digit of the length doubles the runs, and a one
// adds a further term. The passes take the two rooms in turn, so that the last has `room`.
static ts_patch moving_sums(ts_task *task, ts_patch terms, Direction direction, int64_t length,
                            ts_patch room, ts_patch spare) {
    int passes = 0;
    while (length >> (passes + 1))
        passes++;
    ts_patch sums = terms;
    for (int digit = passes - 1; digit >= 0; digit--) {
        int64_t run = length >> (digit + 1), odd = length >> digit & 1;
        Terms longer = {0};
        add_term(&longer, trimmed(sums, direction, 0, run + odd));
        add_term(&longer, trimmed(sums, direction, run, odd));
        if (odd)
            add_term(&longer, trimmed(terms, direction, 2 * run, 0));
        sums = add_up(task, &longer, digit % 2 ? spare : room);
    }
    return sums;
}

typedef struct {
    ts_task *task;
    const Cfar *cfar;
    const Block *block;
    ts_patch planes[PLANES];
    Terms leading, trailing;
} Summing;

static ts_patch slide(const Summing *summing, ts_patch terms, Direction direction, int64_t length,
                      int plane) {
    ts_patch room = summing->planes[plane];
    if (length > 1 || direction == DOWN)
        return moving_sums(summing->task, terms, direction, length, room, summing->planes[SPARE]);
    // The terms' plane is about to be used again.
    room = ts_crop(room, (ts_span){0, terms.rows}, (ts_span){0, terms.columns});
    ts_copy(summing->task, ts_patch_view(room), ts_patch_view(terms));
    return room;
}

static void sum_sides(Summing *summing) {
    const Block *block = summing->block;
    const CfarAxis *down = &summing->cfar->down, *across = &summing->cfar->across;
    ts_patch band = trimmed(block->powers, DOWN, down->window, down->window);
    ts_patch columns = slide(summing, band, DOWN, 2 * down->guard + 1, COLUMN_SUMS);
    ts_patch sides = slide(summing, columns, ACROSS, across->window, SIDE_SUMS);
    add_term(&summing->leading, block_at(block, sides, 0, 0));
    add_term(&summing->trailing, block_at(block, sides, 0, across->reach + across->guard + 1));
}

static void sum_caps(Summing *summing) {
    const Block *block = summing->block;
    const CfarAxis *down = &summing->cfar->down;
    int64_t reach = summing->cfar->across.reach, apart = down->reach + down->guard + 1;
    ts_patch columns = slide(summing, block->powers, DOWN, down->window, COLUMN_SUMS);
    ts_patch above = trimmed(columns, DOWN, 0, apart), below = trimmed(columns, DOWN, apart, 0);
    add_term(&summing->leading, block_at(block, above, 0, reach));
    add_term(&summing->trailing, block_at(block, below, 0, reach));
    if (!reach)
        return;
    ts_patch both = add_up(summing->task, &(Terms){2, {above, below}}, summing->planes[BOTH_CAPS]);
    ts_patch caps = slide(summing, both, ACROSS, reach, CAP_SUMS);
    add_term(&summing->leading, block_at(block, caps, 0, 0));
    add_term(&summing->trailing, block_at(block, caps, 0, reach + 1));
}

void cfar_sum_boxes(ts_task *task, const Detector *detector, Block *block) {
    const Cfar *cfar = &detector->cfar;
    Summing summing = {task, cfar, .block = block};
    for (int i = 0; i < PLANES; i++) {
        ts_patch *plane = &summing.planes[i];
        *plane = block->powers;
        plane->buffer = detector->buffers[CFAR_SUMS];
        plane->offset =
            plane_offset(cfar, block->region.rows.count, block->region.columns.count, i);
    }
    if (cfar->across.window)
        sum_sides(&summing);
    if (cfar->down.window)
        sum_caps(&summing);
    block->leading = add_up(task, &summing.leading, summing.planes[SPARE]);
    block->trailing = add_up(task, &summing.trailing, summing.planes[BOTH_CAPS]);
}
