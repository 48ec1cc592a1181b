// Nothing is divided. A cell's power P is multiplied by a factor, and compared with a sum:
//
//     ca        P (training cells / mu) > leading + trailing
//     go, so    P (a half's cells / mu) > that half's sum, for both halves or for either
//     os        P / mu > a training cell, for at least `rank` of them; so nothing is sorted
//
// Where the window is whole, the factors are constants. The others are in a table, with a row for
// each overhang down and a column for each one before the start of a row. At the end of a row, the
// window is one of those turned about its cell.
#include "kernels/cfar/decide.h"

#include "kernels/cfar/threshold.h"

#include <stdlib.h>

// ---- Factors ----

// The second of the ordered statistic is how many weaker cells are too few. The zeros past an edge
// count among those.
enum { MOST_FACTORS = 2 };

static int factors_of_a_cell(const Cfar *cfar) {
    return cfar->method == CFAR_CA ? 1 : MOST_FACTORS;
}

static double factor_at(const Cfar *cfar, Overhang overhang, int which) {
    Threshold at = cfar_threshold(cfar, overhang);
    int64_t cells = at.leading + at.trailing, half = which ? at.trailing : at.leading;
    if (cfar->method == CFAR_CA)
        return (double)cells / at.mu;
    if (cfar->method == CFAR_OS)
        return which ? (double)(at.rank - 1 + cfar_training_cells(cfar) - cells) : 1 / at.mu;
    // An empty half must leave the decision to the other.
    return !half && cfar->method == CFAR_GO ? 1 : (double)half / at.mu;
}

static int64_t most_overhang(const CfarAxis *axis) {
    return axis->edges == CFAR_WRAP ? 0 : axis->reach;
}

static int64_t table_rows(const Cfar *cfar) {
    return 2 * most_overhang(&cfar->down) + 1;
}

// A last one is for windows that hang over only the top or the bottom.
static int64_t table_columns(const Cfar *cfar) {
    return most_overhang(&cfar->across) + (table_rows(cfar) > 1);
}

static int64_t table_index(const Cfar *cfar, Overhang overhang, int which) {
    int64_t row = which * table_rows(cfar) + most_overhang(&cfar->down) + overhang.down;
    return row * table_columns(cfar) + most_overhang(&cfar->across) + overhang.across;
}

int64_t cfar_factor_count(const Cfar *cfar) {
    return factors_of_a_cell(cfar) * table_rows(cfar) * table_columns(cfar);
}

void cfar_store_factors(ts_task *task, const Detector *detector) {
    const Cfar *cfar = &detector->cfar;
    for (int which = 0; which < factors_of_a_cell(cfar); which++) {
        for (int64_t row = 0; row < table_rows(cfar); row++) {
            for (int64_t column = 0; column < table_columns(cfar); column++) {
                Overhang overhang = {row - most_overhang(&cfar->down),
                                     column - most_overhang(&cfar->across)};
                ts_store(task, detector->buffers[CFAR_FACTORS], table_index(cfar, overhang, which),
                         ts_constant(task, factor_at(cfar, overhang, which)));
            }
        }
    }
}

// ---- Zones ----

// Along an axis, a block has cells whose windows hang over the start, over neither edge, and over
// the end.
enum { BANDS = 3 };

typedef struct {
    ts_span cells;    // counted from the block's first
    int64_t overhang; // of the first of them
    int64_t step;     // to that of the next
} Band;

static void find_bands(const CfarAxis *axis, ts_span span, Band bands[BANDS]) {
    int64_t first = span.first % axis->length, most = most_overhang(axis);
    const int64_t starts[BANDS + 1] = {0, most, axis->length - most, axis->length};
    for (int i = 0; i < BANDS; i++) {
        ts_span cells = ts_clip((ts_span){first, span.count}, starts[i], starts[i + 1]);
        int64_t overhang = cfar_overhang(axis, cells.first);
        bands[i] = (Band){{cells.first - first, cells.count}, overhang, .step = overhang != 0};
    }
}

// The cells of a block that are in one band of each axis.
typedef struct {
    ts_task *task;
    const Detector *detector;
    const Block *block;
    Band down, across;
} Zone;

static int64_t cells_of(const Zone *zone) {
    return zone->down.cells.count * zone->across.cells.count;
}

static bool has_whole_windows(const Zone *zone) {
    return !zone->down.overhang && !zone->across.overhang;
}

// The zone's part of a patch that has a number for each cell of the block.
static ts_operand in_zone(const Zone *zone, ts_patch patch) {
    return ts_in(ts_patch_view(ts_crop(patch, zone->down.cells, zone->across.cells)));
}

// The powers that far from each cell.
static ts_operand powers_at(const Zone *zone, int64_t down, int64_t across) {
    const Cfar *cfar = &zone->detector->cfar;
    return in_zone(zone, block_at(zone->block, zone->block->powers, cfar->down.reach + down,
                                  cfar->across.reach + across));
}

static ts_operand factors(const Zone *zone, int which) {
    const Cfar *cfar = &zone->detector->cfar;
    if (has_whole_windows(zone))
        return ts_each(ts_constant(zone->task, factor_at(cfar, (Overhang){0}, which)));
    int64_t turn = zone->across.overhang > 0 ? -1 : 1;
    if (turn < 0 && (cfar->method == CFAR_GO || cfar->method == CFAR_SO))
        which = 1 - which;
    Overhang first = {turn * zone->down.overhang, turn * zone->across.overhang};
    ts_view row = ts_strided(zone->detector->buffers[CFAR_FACTORS], table_index(cfar, first, which),
                             zone->across.cells.count, turn * zone->across.step);
    return ts_in(
        ts_repeat(row, zone->down.cells.count, turn * zone->down.step * table_columns(cfar)));
}

// ---- Methods ----

// Where one factor serves for both halves, they are first made one by `op`.
static void compare_with_noise(const Zone *zone, ts_op op) {
    const Block *block = zone->block;
    ts_word noise, signal;
    const ts_step steps[] = {
        TS_STEP(op, ts_reg(&noise), in_zone(zone, block->leading), in_zone(zone, block->trailing)),
        TS_STEP(TS_MUL, ts_reg(&signal), powers_at(zone, 0, 0), factors(zone, 0)),
        TS_STEP(TS_GREATER, in_zone(zone, block->detections), ts_reg(&signal), ts_reg(&noise)),
    };
    ts_stream(zone->task, cells_of(zone), steps, TS_COUNT(steps));
}

// `op` joins the two answers.
static void compare_with_halves(const Zone *zone, ts_op op) {
    const Block *block = zone->block;
    ts_word power, signal, over_leading, over_trailing;
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&power), powers_at(zone, 0, 0)),
        TS_STEP(TS_MUL, ts_reg(&signal), ts_reg(&power), factors(zone, 0)),
        TS_STEP(TS_GREATER, ts_reg(&over_leading), ts_reg(&signal), in_zone(zone, block->leading)),
        TS_STEP(TS_MUL, ts_reg(&signal), ts_reg(&power), factors(zone, 1)),
        TS_STEP(TS_GREATER, ts_reg(&over_trailing), ts_reg(&signal),
                in_zone(zone, block->trailing)),
        TS_STEP(op, in_zone(zone, block->detections), ts_reg(&over_leading),
                ts_reg(&over_trailing)),
    };
    ts_stream(zone->task, cells_of(zone), steps, TS_COUNT(steps));
}

// A stream has room for only so many training cells, so the count waits in memory for the next.
static void count_weaker_cells(const Zone *zone) {
    enum { STEPS_TO_GO_ON = 3 };
    const CfarAxis *down = &zone->detector->cfar.down, *across = &zone->detector->cfar.across;
    ts_region region = zone->block->region;
    ts_operand counts = in_zone(zone, ts_dense(zone->detector->buffers[CFAR_SUMS],
                                               region.rows.count, region.columns.count, 1));
    ts_word bar, is_weaker, count;
    ts_operand so_far = ts_each((ts_word){0});
    ts_step steps[TS_MAX_STEPS];
    int length = 0;
    steps[length++] = TS_STEP(TS_MUL, ts_reg(&bar), powers_at(zone, 0, 0), factors(zone, 0));
    for (int64_t row = -down->reach; row <= down->reach; row++) {
        for (int64_t column = -across->reach; column <= across->reach; column++) {
            if (llabs(row) <= down->guard && llabs(column) <= across->guard)
                continue;
            if (length + STEPS_TO_GO_ON > TS_MAX_STEPS) {
                steps[length - 1].result = so_far = counts;
                ts_stream(zone->task, cells_of(zone), steps, length);
                length = 1;
            }
            steps[length++] =
                TS_STEP(TS_GREATER, ts_reg(&is_weaker), ts_reg(&bar), powers_at(zone, row, column));
            steps[length++] = TS_STEP(TS_ADD, ts_reg(&count), so_far, ts_reg(&is_weaker));
            so_far = ts_reg(&count);
        }
    }
    steps[length++] =
        TS_STEP(TS_GREATER, in_zone(zone, zone->block->detections), so_far, factors(zone, 1));
    ts_stream(zone->task, cells_of(zone), steps, length);
}

static void decide_zone(const Zone *zone) {
    CfarMethod method = zone->detector->cfar.method;
    if (method == CFAR_OS)
        count_weaker_cells(zone);
    else if (method == CFAR_CA)
        compare_with_noise(zone, TS_ADD);
    else if (has_whole_windows(zone))
        compare_with_noise(zone, method == CFAR_GO ? TS_MAX : TS_MIN);
    else
        compare_with_halves(zone, method == CFAR_GO ? TS_MIN : TS_MAX);
}

void cfar_decide(ts_task *task, const Detector *detector, const Block *block) {
    Band down[BANDS], across[BANDS];
    find_bands(&detector->cfar.down, block->region.rows, down);
    find_bands(&detector->cfar.across, block->region.columns, across);
    for (int i = 0; i < BANDS * BANDS; i++) {
        Zone zone = {task, detector, block, down[i / BANDS], across[i % BANDS]};
        if (cells_of(&zone))
            decide_zone(&zone);
    }
}
