// A row's powers are padded with zeros and cut into blocks as long as the window. Any window is
// then the end of one block and the start of the next, so its sum is a suffix plus a prefix. That
// costs what a running sum does, but never subtracts: a strong target leaves no error behind it.
#include "kernels/cfar/detector.h"

enum { MOST_IN_REGISTERS = 32, STEPS_PER_GATE = 3, SPARE_REGISTERS = 4, MOST_ACCUMULATORS = 16 };

static int64_t pitch_of(const Cfar *cfar, int64_t gates) {
    return ts_divide_up(gates + 2 * cfar->reach, cfar->window) * cfar->window;
}

// One that holds a register's fraction.
static ts_number_type factor_type(const Cfar *cfar) {
    return ts_is_integer(cfar->type) ? TS_FIXED64 : TS_FLOAT32;
}

// The sums of the last block read one more.
int64_t cfar_detector_words(const Cfar *cfar, int64_t rows, int64_t gates) {
    return ts_words_of(cfar->power_type, 2 * rows * pitch_of(cfar, gates) + cfar->window) +
           ts_words_of(factor_type(cfar), cfar->reach);
}

Detector cfar_detector_new(ts_plan *plan, ts_task *owner, int64_t rows, int64_t gates) {
    Cfar cfar = cfar_of(plan);
    int64_t pitch = pitch_of(&cfar, gates),
            spare = ts_machine_of(plan)->register_words - cfar.window;
    Detector detector = {cfar, pitch,
                         .sums_in_registers =
                             cfar.window <= MOST_IN_REGISTERS && spare >= SPARE_REGISTERS};
    detector.accumulators = ts_smaller(ts_machine_of(plan)->accumulators, MOST_ACCUMULATORS);
    detector.powers =
        ts_local_new_of(plan, owner, "powers", cfar.power_type, rows * pitch + cfar.window);
    detector.sums = ts_local_new_of(plan, owner, "sums", cfar.power_type, rows * pitch);
    detector.edge_factors =
        ts_local_new_of(plan, owner, "edge factors", factor_type(&cfar), cfar.reach);
    return detector;
}

static ts_word factor_at(ts_task *task, const Cfar *cfar, int64_t distance) {
    int64_t count = cfar->window + ts_larger(distance - cfar->guard, 0);
    return ts_constant(task, (double)count / cfar->mu);
}

void cfar_prepare(ts_task *task, const Detector *detector) {
    for (int64_t distance = 0; distance < detector->cfar.reach; distance++)
        ts_store(task, detector->edge_factors, distance,
                 factor_at(task, &detector->cfar, distance));
}

static void find_powers(ts_task *task, const Detector *detector, int64_t rows, ts_span gates,
                        ts_buffer *cells) {
    const Cfar *cfar = &detector->cfar;
    ts_span needed = cfar_needed(cfar, gates);
    int64_t first = needed.first - gates.first + cfar->reach, end = first + needed.count;
    const ts_span padding[] = {{0, first}, {end, gates.count + 2 * cfar->reach - end}};
    for (int i = 0; i < 2; i++)
        TS_APPLY(task, rows * padding[i].count, TS_MOVE,
                 ts_in(ts_matrix(detector->powers, padding[i].first, rows, padding[i].count,
                                 detector->pitch)),
                 ts_each((ts_word){0}));
    ts_view x = ts_strided(cells, 0, rows * needed.count, cfar->parts);
    ts_operand powers =
        ts_in(ts_matrix(detector->powers, first, rows, needed.count, detector->pitch));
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
    ts_view powers = ts_strided(detector->powers, 0, blocks, window);
    ts_view sums = ts_strided(detector->sums, 0, blocks, window);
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
        ts_operand later_sums = ts_in(ts_range(detector->sums, end - window + 1, window - 1));
        back[2 * i] = TS_STEP(TS_ADD, suffix, suffix,
                              ts_in(ts_strided(detector->powers, end - 1, window, -1)));
        back[2 * i + 1] =
            TS_STEP(TS_MOVE, ts_in(ts_strided(detector->sums, end - 1, window, -1)), suffix);
        on[2 * i] =
            TS_STEP(TS_ADD, prefix, prefix, ts_in(ts_range(detector->powers, end, window - 1)));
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
    int64_t rows = detections.count[1], pitch = detector->pitch;
    ts_view before = ts_matrix(detector->sums, part.first, rows, part.count, pitch);
    ts_view powers = ts_matrix(detector->powers, part.first + cfar->reach, rows, part.count, pitch);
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

void cfar_detect(ts_task *task, const Detector *detector, int64_t rows, ts_span gates,
                 ts_buffer *cells, ts_buffer *detections) {
    const Cfar *cfar = &detector->cfar;
    find_powers(task, detector, rows, gates, cells);
    int64_t starts = (rows - 1) * detector->pitch + gates.count + cfar->reach + cfar->guard + 1;
    int64_t windows = ts_divide_up(starts, cfar->window);
    if (detector->sums_in_registers)
        sum_short_windows(task, detector, windows);
    else
        sum_long_windows(task, detector, windows);

    // Windows are whole from `inner` to `outer`.
    int64_t inner = ts_smaller(ts_larger(cfar->reach - gates.first, 0), gates.count);
    int64_t outer = ts_smaller(ts_larger(cfar->n - cfar->reach - gates.first, 0), gates.count);
    ts_view patch = ts_matrix(detections, 0, rows, gates.count, gates.count);
    ts_view rising = ts_range(detector->edge_factors, gates.first, inner);
    ts_view falling = ts_strided(detector->edge_factors, cfar->n - 1 - gates.first - outer,
                                 gates.count - outer, -1);
    compare(task, detector, patch, (ts_span){0, inner}, ts_in(ts_repeat(rising, rows, 0)));
    compare(task, detector, patch, (ts_span){inner, outer - inner},
            ts_each(factor_at(task, cfar, cfar->reach)));
    compare(task, detector, patch, (ts_span){outer, gates.count - outer},
            ts_in(ts_repeat(falling, rows, 0)));
}
