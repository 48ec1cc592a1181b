// Chooses the direct schedule's sizes, and its unit, by an estimate of the time of each that fits.
// Large strips have the least halo and the fewest barriers, and small ones hide their transfers.
#include "kernels/common/loop_estimate.h"
#include "kernels/common/sizes.h"
#include "kernels/conv2d/direct.h"

#include <math.h>

static int64_t plane_count(const Conv2d *conv) {
    return conv->batch * conv->filters;
}

static int64_t strips_across(const Direct *direct) {
    return ts_divide_up(direct->conv.across.outputs, direct->columns);
}

int64_t direct_strip_count(const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    if (direct_whole_planes(direct))
        return ts_divide_up(plane_count(conv), direct_whole_planes(direct)) * strips_across(direct);
    return plane_count(conv) * ts_divide_up(conv->down.outputs, direct->rows) *
           strips_across(direct);
}

int64_t direct_worker_count(const ts_machine *machine, const Direct *direct) {
    // A machine of no fixed size would otherwise grow to a tile for each strip.
    enum { USUAL_TILES = 16 };
    int64_t tiles = machine->clusters ? machine->tiles : USUAL_TILES;
    return ts_smaller(machine->has_dma ? machine->clusters : tiles, direct_strip_count(direct));
}

// Without DMA the output is the tensor itself, which cannot be read back.
bool direct_has_sum_room(const ts_machine *machine, const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    bool keeps_sums = conv->channels > 1 || conv->taps > direct->held_taps || direct->multiplies;
    return keeps_sums && (conv->sum_type != ts_buffer_type(conv->y) || !machine->has_dma);
}

// The most of x that a strip needs.
static ts_region window_of(const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    int64_t rows = conv2d_reach(&conv->down, direct->rows);
    if (direct_whole_planes(direct) > 1) {
        int64_t later_images = ts_divide_up(direct_whole_planes(direct) - 1, conv->filters);
        rows = (ts_smaller(later_images, conv->batch - 1) * conv->channels + 1) * conv->down.inputs;
    }
    return (ts_region){{0, rows}, {0, conv2d_reach(&conv->across, direct->columns)}};
}

static int64_t filters_held(const Direct *direct) {
    return direct_whole_planes(direct) > 1 ? direct->conv.filters : 1;
}

static bool fits(ts_plan *plan, const Direct *direct) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv2d *conv = &direct->conv;
    ts_region window = window_of(direct);
    int64_t outputs = direct->rows * direct->columns;
    int64_t sums =
        direct_has_sum_room(machine, direct) ? conv2d_room_words(conv->sum_type, outputs) : 0;
    if (!machine->has_dma)
        return sums <= ts_larger(machine->scratchpad_words / machine->pes_per_cluster,
                                 machine->cache_words);
    int64_t rooms =
        conv2d_room_words(ts_buffer_type(conv->x), window.rows.count * window.columns.count) +
        conv2d_room_words(ts_buffer_type(conv->w), filters_held(direct) * conv->taps) +
        conv2d_room_words(ts_buffer_type(conv->y), outputs);
    return ts_integer(plan, "mapping.buffers") * rooms + sums <= machine->scratchpad_words;
}

// The blocks along an axis, if a PE has the border at one end, or at both.
static int64_t blocks_along(const Conv2dAxis *axis, int64_t outputs) {
    int64_t border = ts_divide_up(axis->padding, axis->stride);
    return ts_smaller(1 + border * (outputs < axis->outputs ? 1 : 2), outputs);
}

// For a row of outputs, on the vector unit.
static double streaming_cycles(const ts_rates *rates, const Conv2d *conv, int64_t columns) {
    double loads = conv2d_accesses(rates, conv->x, columns, conv->across.stride);
    return (double)conv->taps * fmax((double)columns / rates->vector_products, loads);
}

// The same on the matrix unit, of whose tile one filter uses only a row.
static double multiplying_cycles(const ts_machine *machine, const ts_rates *rates,
                                 const Conv2d *conv, int64_t columns) {
    int64_t lines = ts_smaller(conv->down.taps, conv->across.taps), taps = conv->taps / lines;
    int64_t terms = size_rounded_up(taps, rates->matrix_depth);
    double arithmetic =
        (double)(machine->matrix_rows * columns * terms) / conv2d_matrix_products(rates, conv);
    double accesses = (double)taps * conv2d_accesses(rates, conv->x, columns, conv->across.stride) +
                      2 * (1 + (double)ts_bytes_of(conv->sum_type, columns) / rates->access_bytes);
    // A multiply and a narrowing, in the fewer lanes of the sums.
    double scaling = conv->scale == 1 ? 0 : 3 * (double)columns / rates->vector_products;
    // So short a sum is mostly loads and stores, which then wait for one another at the banks.
    return (double)lines * (arithmetic + 1.5 * accesses + rates->loop_cycles) + scaling;
}

// Of a strip in one channel, on its busiest PE.
static double filtering_cycles(const ts_machine *machine, const ts_rates *rates,
                               const Direct *direct) {
    // For each tap, a block loads a weight, and waits for a multiply-add of its last sum.
    enum { TAP_CYCLES = 4 };
    const Conv2d *conv = &direct->conv;
    ts_strip strip = {.region = {{0, direct->rows}, {0, direct->columns}},
                      .members = direct_team_size(machine, direct)};
    ts_region share = conv2d_share(&strip, 1, DIRECT_LEAST_COLUMNS);
    int64_t rows = share.rows.count, columns = share.columns.count;
    int64_t blocks = blocks_along(&conv->down, rows) * blocks_along(&conv->across, columns);
    if (conv->filters > 1 || direct->multiplies)
        blocks *= ts_divide_up(rows, conv->down.outputs);
    if (direct->multiplies)
        return (double)rows * multiplying_cycles(machine, rates, conv, columns) +
               (double)blocks * multiplying_cycles(machine, rates, conv, 1);
    return (double)rows * streaming_cycles(rates, conv, columns) +
           (double)blocks * (rates->loop_cycles + (double)(TAP_CYCLES * conv->taps));
}

// What the estimate takes a cache's line, and a DDR channel's turn at the addresses, to be.
enum { LINE_BYTES = 32, INTERLEAVE_BYTES = 1024 };

// Of so many rows of a tensor, whose own are `pitch` long.
static int64_t cache_lines(const ts_buffer *tensor, int64_t rows, int64_t columns, int64_t pitch) {
    ts_number_type type = ts_buffer_type(tensor);
    return ts_smaller(rows * (ts_bytes_of(type, columns) / LINE_BYTES + 1),
                      ts_bytes_of(type, rows * pitch) / LINE_BYTES + 1);
}

// Without DMA, a tile waits once for each line of its windows, weights, outputs and sums.
static double cycles_in_place(const ts_machine *machine, const ts_rates *rates,
                              const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    int64_t tiles = direct_worker_count(machine, direct),
            strips = ts_divide_up(direct_strip_count(direct), tiles);
    ts_region window = window_of(direct);
    // A window serves all the filters. One of whole rows overlaps the last, which is in the cache.
    int64_t later_windows = ts_divide_up(strips, conv->filters) - 1, new_rows = window.rows.count;
    if (direct->columns == conv->across.outputs)
        new_rows = ts_smaller(direct->rows * conv->down.stride, new_rows);
    int64_t inputs =
        cache_lines(conv->x, window.rows.count + later_windows * new_rows, window.columns.count,
                    conv->across.inputs) +
        cache_lines(conv->w, ts_smaller(strips, conv->filters), conv->taps, conv->taps);
    int64_t outputs =
        strips * cache_lines(conv->y, direct->rows, direct->columns, conv->across.outputs);
    int64_t sums =
        direct_has_sum_room(machine, direct)
            ? ts_bytes_of(conv->sum_type, direct->rows * direct->columns) / LINE_BYTES + 1
            : 0;
    int64_t misses = conv->channels * inputs + outputs + sums;
    double on_tile = (double)(strips * conv->channels) * filtering_cycles(machine, rates, direct) +
                     (double)misses * rates->transfer_cycles;
    if (rates->port_bytes == 0)
        return on_tile;
    // All tiles read the same channel at a time, and a small one lies in only a part of DDR.
    int64_t channel_bytes =
        ts_bytes_of(ts_buffer_type(conv->x), ts_buffer_words(conv->x) / conv->channels);
    double ddr_bytes =
        fmin(rates->ddr_bytes,
             (double)ts_divide_up(channel_bytes, INTERLEAVE_BYTES) * rates->port_bytes);
    double busy_tiles = (double)direct_strip_count(direct) / (double)strips;
    return hypot(on_tile, busy_tiles * (double)((misses + outputs) * LINE_BYTES) / ddr_bytes);
}

static double estimated_cycles(ts_plan *plan, const ts_rates *rates, const Direct *direct) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv2d *conv = &direct->conv;
    if (!machine->has_dma)
        return cycles_in_place(machine, rates, direct);
    ts_region window = window_of(direct);
    LoopWork work = {
        .strips = direct_strip_count(direct),
        .pieces = conv->channels,
        .teams = direct_worker_count(machine, direct),
        .team_size = direct_team_size(machine, direct),
        .buffers = ts_integer(plan, "mapping.buffers"),
        .compute_cycles = filtering_cycles(machine, rates, direct),
        .gets = 2,
        .get_bytes = loop_estimate_bytes(plan, rates, ts_buffer_type(conv->x), window.rows.count,
                                         window.columns.count, conv->across.inputs),
        .put_bytes = loop_estimate_bytes(plan, rates, ts_buffer_type(conv->y), direct->rows,
                                         direct->columns, conv->across.outputs),
    };
    if (conv->channels * conv->filters > 1)
        work.get_bytes +=
            loop_estimate_bytes(plan, rates, ts_buffer_type(conv->w), filters_held(direct),
                                conv->taps, conv->channels * conv->taps);
    return loop_estimate_cycles(plan, rates, work);
}

// Fewer and fewer whole planes, and then fewer rows of one.
static int64_t next_rows(const Conv2d *conv, int64_t rows) {
    int64_t height = conv->down.outputs;
    if (rows > height)
        return height * loop_estimate_next_size(plane_count(conv), rows / height);
    return loop_estimate_next_size(height, rows);
}

Direct direct_of(ts_plan *plan) {
    Conv2d conv = conv2d_of(plan);
    int64_t height = conv.down.outputs, all_rows = plane_count(&conv) * height;
    int64_t rows = ts_smaller(ts_given_or(plan, "mapping.strip_rows", all_rows), all_rows);
    int64_t columns = ts_given_or(plan, "mapping.strip_columns", conv.across.outputs);
    return (Direct){
        conv,
        .rows = rows > height ? rows - rows % height : rows,
        .columns = ts_smaller(columns, conv.across.outputs),
        .held_taps =
            ts_smaller(ts_larger(ts_machine_of(plan)->register_words / 2, 1), DIRECT_MOST_TAPS),
    };
}

static double size_strips(ts_plan *plan, Direct *best) {
    bool has_rows = ts_given_or(plan, "mapping.strip_rows", 0);
    bool has_columns = ts_given_or(plan, "mapping.strip_columns", 0);
    ts_rates rates = ts_rates_of(plan);
    Direct direct = *best;
    int64_t widest = direct.columns;
    double least = INFINITY;
    for (; direct.rows; direct.rows = has_rows ? 0 : next_rows(&direct.conv, direct.rows)) {
        for (direct.columns = widest; direct.columns;
             direct.columns = has_columns ? 0 : loop_estimate_next_size(widest, direct.columns)) {
            double cycles =
                fits(plan, &direct) ? estimated_cycles(plan, &rates, &direct) : INFINITY;
            if (cycles < least || isinf(least)) {
                least = cycles;
                *best = direct;
            }
        }
    }
    return least;
}

// The matrix unit must gain something, since its lines are slower in the short strips of fusion.
double direct_choose(ts_plan *plan, Direct *best) {
    static const double least_gain = 0.1;
    Direct on_matrix_unit = *best = direct_of(plan);
    double cycles = size_strips(plan, best);
    if (ts_rates_of(plan).matrix_products == 0)
        return cycles;
    on_matrix_unit.multiplies = true;
    double matrix_cycles = size_strips(plan, &on_matrix_unit);
    if (matrix_cycles >= (1 - least_gain) * cycles && !ts_asks_for_matrix_unit(plan))
        return cycles;
    *best = on_matrix_unit;
    return matrix_cycles;
}
