// A row's powers are padded with zeros and cut into blocks as long as the window. Any window is
// then the end of one block and the start of the next, so its sum is a suffix plus a prefix. That
// costs what a running sum does, but never subtracts: a strong target leaves no error behind it.
#include "kernels/cfar/detector.h"

enum { MOST_IN_REGISTERS = 32, STEPS_PER_GATE = 3, SPARE_REGISTERS = 4, MOST_ACCUMULATORS = 16 };

// Of a row of powers or sums: its gates and their reach, in whole windows.
static int64_t pitch_of(const Cfar *cfar, int64_t gates) {
    return ts_divide_up(gates + 2 * cfar->reach, cfar->window) * cfar->window;
}

// One that holds a register's fraction.
static ts_number_type factor_type(const Cfar *cfar) {
    return ts_is_integer(cfar->type) ? TS_FIXED64 : TS_FLOAT32;
}

static int64_t sum_count(const void *cfar, int64_t rows, int64_t gates) {
    return rows * pitch_of(cfar, gates);
}

// The sums of the last block read one more.
static int64_t power_count(const void *cfar, int64_t rows, int64_t gates) {
    return sum_count(cfar, rows, gates) + ((const Cfar *)cfar)->window;
}

static int64_t factor_count(const void *cfar, int64_t rows, int64_t gates) {
    (void)rows;
    (void)gates;
    return ((const Cfar *)cfar)->reach;
}

ts_strip_scratch cfar_scratch(const Cfar *cfar, int buffer) {
    const ts_strip_scratch all[CFAR_BUFFERS] = {
        [CFAR_POWERS] = {"powers", cfar->power_type, power_count},
        [CFAR_SUMS] = {"sums", cfar->power_type, sum_count},
        [CFAR_EDGE_FACTORS] = {"edge factors", factor_type(cfar), factor_count},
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
    Cfar cfar = cfar_of(plan);
    int64_t spare = ts_machine_of(plan)->register_words - cfar.window;
    return (Detector){
        .cfar = cfar,
        .sums_in_registers = cfar.window <= MOST_IN_REGISTERS && spare >= SPARE_REGISTERS,
        .accumulators = ts_smaller(ts_machine_of(plan)->accumulators, MOST_ACCUMULATORS),
    };
}

Detector cfar_detector_new(ts_plan *plan, ts_task *owner, int64_t rows, int64_t gates) {
    Detector detector = cfar_detector_of(plan);
    for (int i = 0; i < CFAR_BUFFERS; i++) {
        ts_strip_scratch room = cfar_scratch(&detector.cfar, i);
        detector.buffers[i] = ts_local_new_of(plan, owner, room.name, room.type,
                                              room.numbers(&detector.cfar, rows, gates));
    }
    return detector;
}

static ts_word factor_at(ts_task *task, const Cfar *cfar, int64_t distance) {
    int64_t count = cfar->window + ts_larger(distance - cfar->guard, 0);
    return ts_constant(task, (double)count / cfar->mu);
}

void cfar_prepare(ts_task *task, const Detector *detector) {
    for (int64_t distance = 0; distance < detector->cfar.reach; distance++)
        ts_store(task, detector->buffers[CFAR_EDGE_FACTORS], distance,
                 factor_at(task, &detector->cfar, distance));
}

static void find_powers(ts_task *task, const Detector *detector, ts_span gates, ts_patch cells) {
    const Cfar *cfar = &detector->cfar;
    int64_t rows = cells.rows, pitch = pitch_of(cfar, gates.count);
    ts_span needed = cfar_needed(cfar, gates);
    int64_t first = needed.first - gates.first + cfar->reach, end = first + needed.count;
    const ts_span padding[] = {{0, first}, {end, gates.count + 2 * cfar->reach - end}};
    for (int i = 0; i < 2; i++)
        TS_APPLY(task, rows * padding[i].count, TS_MOVE,
                 ts_in(ts_matrix(detector->buffers[CFAR_POWERS], padding[i].first, rows,
                                 padding[i].count, pitch)),
                 ts_each((ts_word){0}));
    ts_view x = ts_patch_part(cells, 0);
    ts_operand powers =
        ts_in(ts_matrix(detector->buffers[CFAR_POWERS], first, rows, needed.count, pitch));
    ts_word part, square;
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&part), ts_in(x)),
        TS_STEP(TS_MUL, cfar->parts == 2 ? ts_reg(&square) : powers, ts_reg(&part), ts_reg(&part)),
        TS_STEP(TS_MOVE, ts_reg(&part), ts_in(ts_shifted(x, 1))),
        TS_STEP(TS_FMA, powers, ts_reg(&part), ts_reg(&part), ts_reg(&square)),
    };
    ts_stream(task, rows * needed.count, steps, 2 * (int)cfar->parts);
}

// Adds a term to a sum, or starts the sum with it.
static ts_step sum_step(ts_operand result, ts_operand term, ts_word *sum, bool starts) {
    return TS_STEP(starts ? TS_MOVE : TS_ADD, result, term, ts_reg(sum));
}

// One stream, with a block for each element.
static void sum_short_windows(ts_task *task, const Detector *detector, int64_t blocks) {
    int64_t window = detector->cfar.window;
    ts_view powers = ts_strided(detector->buffers[CFAR_POWERS], 0, blocks, window);
    ts_view sums = ts_strided(detector->buffers[CFAR_SUMS], 0, blocks, window);
    ts_word suffixes[MOST_IN_REGISTERS + 1], prefix;
    ts_step steps[STEPS_PER_GATE * MOST_IN_REGISTERS], *next = steps;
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
    int64_t window = detector->cfar.window;
    ts_word suffixes[MOST_ACCUMULATORS] = {{0}}, prefixes[MOST_ACCUMULATORS] = {{0}};
    ts_step back[2 * MOST_ACCUMULATORS], on[2 * MOST_ACCUMULATORS];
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

// `part` counts from the patch's first gate.
static void compare(ts_task *task, const Detector *detector, ts_view detections, ts_span part,
                    ts_operand factors) {
    const Cfar *cfar = &detector->cfar;
    int64_t rows = detections.count[1], pitch = pitch_of(cfar, detections.count[0]);
    ts_view before = ts_matrix(detector->buffers[CFAR_SUMS], part.first, rows, part.count, pitch);
    ts_view powers = ts_matrix(detector->buffers[CFAR_POWERS], part.first + cfar->reach, rows,
                               part.count, pitch);
    detections.count[0] = part.count;
    ts_word noise, signal;
    const ts_step steps[] = {
        TS_STEP(TS_ADD, ts_reg(&noise), ts_in(before),
                ts_in(ts_shifted(before, cfar->reach + cfar->guard + 1))),
        TS_STEP(TS_MUL, ts_reg(&signal), ts_in(powers), factors),
        TS_STEP(TS_GREATER, ts_in(ts_shifted(detections, part.first)), ts_reg(&signal),
                ts_reg(&noise)),
    };
    ts_stream(task, rows * part.count, steps, TS_COUNT(steps));
}

void cfar_detect(ts_task *task, const Detector *detector, ts_span gates, ts_patch cells,
                 ts_patch detections) {
    const Cfar *cfar = &detector->cfar;
    int64_t rows = cells.rows, pitch = pitch_of(cfar, gates.count);
    find_powers(task, detector, gates, cells);
    int64_t starts = (rows - 1) * pitch + gates.count + cfar->reach + cfar->guard + 1;
    int64_t windows = ts_divide_up(starts, cfar->window);
    if (detector->sums_in_registers)
        sum_short_windows(task, detector, windows);
    else
        sum_long_windows(task, detector, windows);

    // Windows are whole from `inner` to `outer`.
    int64_t inner = ts_smaller(ts_larger(cfar->reach - gates.first, 0), gates.count);
    int64_t outer = ts_smaller(ts_larger(cfar->n - cfar->reach - gates.first, 0), gates.count);
    ts_view patch = ts_patch_view(detections);
    ts_view rising = ts_range(detector->buffers[CFAR_EDGE_FACTORS], gates.first, inner);
    ts_view falling = ts_strided(detector->buffers[CFAR_EDGE_FACTORS],
                                 cfar->n - 1 - gates.first - outer, gates.count - outer, -1);
    compare(task, detector, patch, (ts_span){0, inner}, ts_in(ts_repeat(rising, rows, 0)));
    compare(task, detector, patch, (ts_span){inner, outer - inner},
            ts_each(factor_at(task, cfar, cfar->reach)));
    compare(task, detector, patch, (ts_span){outer, gates.count - outer},
            ts_in(ts_repeat(falling, rows, 0)));
}

void cfar_detect_in_place(ts_task *task, const Detector *detector, ts_span gates,
                          ts_buffer *cells) {
    const Cfar *cfar = &detector->cfar;
    cfar_detect(task, detector, gates,
                ts_dense(cells, 1, cfar_needed(cfar, gates).count, cfar->parts),
                ts_dense(cells, 1, gates.count, 1));
}
