// A strip is done a matrix at a time: the powers, their sums over each window, and the decisions.
#include "kernels/cfar/detector.h"

#include "kernels/cfar/box_sums.h"
#include "kernels/cfar/decide.h"
#include "kernels/cfar/row_sums.h"
#include "kernels/common/sizes.h"

// Of a row of powers: its gates and their reach.
static int64_t pitch_of(const Cfar *cfar, int64_t gates) {
    int64_t block = cfar_sums_in_blocks(cfar) ? cfar->across.window : 1;
    return size_rounded_up(gates + 2 * cfar->across.reach, block);
}

static int64_t power_count(const void *context, int64_t rows, int64_t gates) {
    const Cfar *cfar = context;
    int64_t height = ts_smaller(rows, cfar->down.length) + 2 * cfar->down.reach;
    // The sums of the last block read one more.
    return height * pitch_of(cfar, gates) + (cfar_sums_in_blocks(cfar) ? cfar->across.window : 0);
}

static int64_t sum_count(const void *context, int64_t rows, int64_t gates) {
    const Cfar *cfar = context;
    int64_t height = ts_smaller(rows, cfar->down.length);
    if (cfar->method == CFAR_OS)
        return height * gates;
    if (cfar_has_two_axes(cfar))
        return cfar_box_numbers(cfar, height, gates);
    return height * pitch_of(cfar, gates);
}

static int64_t factor_count(const void *cfar, int64_t rows, int64_t gates) {
    (void)rows;
    (void)gates;
    return cfar_factor_count(cfar);
}

ts_strip_scratch cfar_scratch(const Cfar *cfar, int buffer) {
    // One that holds a register's fraction.
    ts_number_type factor_type = ts_is_integer(cfar->type) ? TS_FIXED64 : TS_FLOAT32;
    const ts_strip_scratch all[CFAR_BUFFERS] = {
        [CFAR_POWERS] = {"powers", cfar->power_type, power_count},
        [CFAR_SUMS] = {"sums", cfar->power_type, sum_count},
        [CFAR_FACTORS] = {"edge factors", factor_type, factor_count},
    };
    return all[buffer];
}

int64_t cfar_detector_words(const Cfar *cfar, int64_t rows, int64_t gates) {
    int64_t words = 0;
    for (int i = 0; i < CFAR_BUFFERS; i++) {
        ts_strip_scratch room = cfar_scratch(cfar, i);
        words += ts_words_of(room.type, room.numbers(cfar, rows, gates));
    }
    return words;
}

Detector cfar_detector_of(ts_plan *plan) {
    enum { SPARE_REGISTERS = 4 };
    const ts_machine *machine = ts_machine_of(plan);
    Cfar cfar = cfar_of(plan);
    int64_t longest = ts_smaller(machine->register_words - SPARE_REGISTERS, CFAR_MOST_IN_REGISTERS);
    return (Detector){
        .cfar = cfar,
        .sums_in_registers = cfar.across.window <= longest,
        .accumulators = ts_smaller(machine->accumulators, CFAR_MOST_ACCUMULATORS),
    };
}

void cfar_detector_add_buffers(ts_plan *plan, Detector *detector, ts_task *owner, int64_t rows,
                               int64_t gates) {
    for (int i = 0; i < CFAR_BUFFERS; i++) {
        ts_strip_scratch room = cfar_scratch(&detector->cfar, i);
        detector->buffers[i] = ts_local_new_of(plan, owner, room.name, room.type,
                                               room.numbers(&detector->cfar, rows, gates));
    }
}

// ---- Powers ----

// Along one axis, the powers are in three runs: before the matrix, past it, and within it.
enum { RUNS = 3 };

typedef struct {
    ts_span to, from; // among the powers, and in x
    bool is_zero;
} Run;

static void find_runs(const CfarAxis *axis, ts_span span, Run runs[RUNS]) {
    int64_t start = span.first - span.first % axis->length, end = start + axis->length;
    ts_span reached = {span.first - axis->reach, span.count + 2 * axis->reach};
    ts_span within = ts_clip(reached, start, end);
    int64_t before = within.first - reached.first, past = ts_end(reached) - ts_end(within);
    bool is_zero = axis->edges != CFAR_WRAP;
    runs[0] = (Run){{0, before}, {end - before, before}, is_zero};
    runs[1] = (Run){{before + within.count, past}, {start, past}, is_zero};
    runs[2] = (Run){{before, within.count}, within, false};
}

static bool holds(ts_span outer, ts_span inner) {
    return outer.first <= inner.first && ts_end(inner) <= ts_end(outer);
}

// One of the sources has all of them.
static ts_patch cells_in(const Source *source, ts_span rows, ts_span columns) {
    while (!holds(source->region.rows, rows) || !holds(source->region.columns, columns))
        source++;
    rows.first -= source->region.rows.first;
    columns.first -= source->region.columns.first;
    return ts_crop(source->cells, rows, columns);
}

static void take_powers(ts_task *task, const Cfar *cfar, ts_patch cells, ts_patch powers) {
    ts_view x = ts_patch_part(cells, 0);
    ts_operand result = ts_in(ts_patch_view(powers));
    if (cfar->is_power) {
        TS_APPLY(task, cells.rows * cells.columns, TS_MOVE, result, ts_in(x));
        return;
    }
    ts_word part, square;
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&part), ts_in(x)),
        TS_STEP(TS_MUL, cfar->parts == 2 ? ts_reg(&square) : result, ts_reg(&part), ts_reg(&part)),
        TS_STEP(TS_MOVE, ts_reg(&part), ts_in(ts_shifted(x, 1))),
        TS_STEP(TS_FMA, result, ts_reg(&part), ts_reg(&part), ts_reg(&square)),
    };
    ts_stream(task, cells.rows * cells.columns, steps, 2 * (int)cfar->parts);
}

// With zeros for what lies past an edge that does not wrap.
static ts_patch find_powers(ts_task *task, const Detector *detector, ts_region block,
                            const Source *sources) {
    const Cfar *cfar = &detector->cfar;
    ts_patch powers =
        ts_dense(detector->buffers[CFAR_POWERS], block.rows.count + 2 * cfar->down.reach,
                 block.columns.count + 2 * cfar->across.reach, 1);
    powers.pitch = pitch_of(cfar, block.columns.count);
    Run down[RUNS], across[RUNS];
    find_runs(&cfar->down, block.rows, down);
    find_runs(&cfar->across, block.columns, across);
    for (const Run *rows = down; rows < down + RUNS; rows++) {
        for (const Run *columns = across; columns < across + RUNS; columns++) {
            ts_patch part = ts_crop(powers, rows->to, columns->to);
            if (rows->is_zero || columns->is_zero)
                ts_patch_clear(task, part);
            else if (part.rows && part.columns)
                take_powers(task, cfar, cells_in(sources, rows->from, columns->from), part);
        }
    }
    return powers;
}

static void detect_in_block(ts_task *task, const Detector *detector, ts_region region,
                            const Source *sources, ts_patch detections) {
    Block block = {region, find_powers(task, detector, region, sources), .detections = detections};
    if (cfar_sums_in_blocks(&detector->cfar))
        cfar_sum_rows(task, detector, &block);
    else if (detector->cfar.method != CFAR_OS)
        cfar_sum_boxes(task, detector, &block);
    cfar_decide(task, detector, &block);
}

void cfar_detect(ts_task *task, const Detector *detector, ts_region strip,
                 const Source sources[CFAR_SOURCES], ts_patch detections) {
    int64_t height = detector->cfar.down.length;
    for (int64_t matrix = 0; matrix * height < strip.rows.count; matrix++) {
        ts_span rows = ts_piece(strip.rows.count, height, matrix);
        detect_in_block(task, detector, (ts_region){ts_within(strip.rows, rows), strip.columns},
                        sources, ts_crop(detections, rows, (ts_span){0, detections.columns}));
    }
}
