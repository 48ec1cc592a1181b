// Chooses the systolic convolution's sizes. Long lines spend the smallest share of their tiles on
// memory, but take the longest to fill, and leave the most tiles idle in a filter's last pass.
#include "kernels/conv/stream.h"

#include "kernels/common/given_keys.h"
#include "models/include/driver.h"

#include <inttypes.h>
#include <math.h>

// Hoffmann and Lebak's array, which a machine of no fixed size gets.
enum { SLIDES_R = 6, SLIDES_LINES = 2 };

// About what a word costs a tile that walks through DDR behind its cache, and one that takes it
// from a ring and passes it on.
enum { MISS_CYCLES_A_WORD = 7, RING_CYCLES_A_WORD = 4 };

// A memory tile's sums get half of its share of the scratchpad, and the rings the rest.
static int64_t spare_sums(const ts_machine *machine, const Conv *conv) {
    return machine->scratchpad_words / machine->pes_per_cluster / 2 /
           ts_words_of(conv->sum_type, 1);
}

static double share_of(const ConvArray *array) {
    return (double)ts_divide_up(array->conv.channels * array->conv.y.length, array->lines);
}

static double pass_count(const ConvArray *array) {
    int64_t step = array->conv.step, group = array->r * step, taps = array->conv.h.length;
    int64_t passes = taps / group * step + ts_smaller(taps % group, step);
    return (double)passes;
}

static bool ends_on_ports(const ts_machine *machine, const ConvArray *array) {
    return array->lines * (array->r + 2) > machine->tiles;
}

// To hand a token on, through a ring in scratchpad.
static double token_cycles(const ts_rates *rates) {
    return 4 * rates->loop_cycles;
}

// Large tokens are handed on less often, but each tile waits for a whole one before it can start.
static int64_t default_block(const ts_machine *machine, const ts_rates *rates,
                             const ConvArray *array) {
    enum { MOST_WORDS = 256 };
    if (!machine->has_dma)
        return 1;
    double words =
        2 * (double)array->conv.width * fmin(share_of(array), (double)array->conv.y.length);
    int64_t best = llround(sqrt(words * token_cycles(rates) / (double)(array->r + 2)));
    // A tile has up to four rings, of three tokens each.
    int64_t room = spare_sums(machine, &array->conv) / 16;
    return ts_larger(ts_smaller(ts_smaller(best, MOST_WORDS), room), 1);
}

// For a pass to load its taps and fill the line.
static double filling_cycles(const ts_machine *machine, const ts_rates *rates,
                             const ConvArray *array) {
    enum { WIRE_CYCLES = 4 };
    double each_tile = (double)(WIRE_CYCLES * array->conv.width);
    if (machine->has_dma)
        each_tile =
            RING_CYCLES_A_WORD * (double)default_block(machine, rates, array) + token_cycles(rates);
    double latency = rates->port_bytes > 0 ? rates->transfer_cycles : 0;
    return (double)(array->r + 2) * each_tile + latency;
}

static bool has_cached_sums(const ts_machine *machine, const ts_rates *rates,
                            const ConvArray *array) {
    return rates->port_bytes > 0 && pass_count(array) > 1 && !ends_on_ports(machine, array);
}

// A sum that is behind a cache misses once, at each end of the line.
static double first_use_cycles(const Conv *conv) {
    return (double)(2 * conv->width * MISS_CYCLES_A_WORD);
}

// A longer chunk has more such misses, and fills the line less often. Together the two cost least
// where they are equal.
static int64_t default_chunk(const ts_machine *machine, const ts_rates *rates,
                             const ConvArray *array) {
    const Conv *conv = &array->conv;
    int64_t most =
        ts_smaller(conv->y.length, ts_larger(spare_sums(machine, conv) / conv->width, 1));
    if (!has_cached_sums(machine, rates, array))
        return most;
    double fills = share_of(array) * pass_count(array) * filling_cycles(machine, rates, array);
    double best = sqrt(fills / first_use_cycles(conv));
    int64_t parts =
        ts_larger(llround((double)conv->y.length / best), ts_divide_up(conv->y.length, most));
    return ts_divide_up(conv->y.length, parts);
}

int64_t conv_array_columns(ts_plan *plan, const ConvArray *array) {
    int64_t length = array->r + 2;
    if (!ts_machine_of(plan)->clusters)
        return length;
    if (ts_fits(plan, 1, array->lines * length, 1))
        return array->lines * length;
    int64_t columns = 1;
    while (ts_fits(plan, 1, columns + 1, 1))
        columns++;
    return columns;
}

// For an output to go through all its passes.
static double output_cycles(ts_plan *plan, const ts_rates *rates, const ConvArray *array) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv *conv = &array->conv;
    double width = (double)conv->width, passes = pass_count(array);
    // A tile does its products on one lane, as fast as its link brings a sample and a sum.
    double pace = fmax(2 * width * width, machine->has_dma ? RING_CYCLES_A_WORD * width : 0);
    if (rates->port_bytes == 0)
        return passes * pace;
    bool has_ports = ends_on_ports(machine, array);
    int64_t length = has_ports ? array->r : array->r + 2, columns = conv_array_columns(plan, array);
    // Each pass reads x from DDR. A port has no memory of its own, so its sums are there too.
    double samples = has_ports ? 3 * passes - 1 : passes + 1;
    double bytes = samples * (double)ts_bytes_of(conv->type, conv->width);
    // Ports that face each other across the mesh share a channel. Others take turns to feed, but a
    // tile in a corner has the port of the next side, whose channel another line may have too.
    double busiest_share = has_ports ? 0.6 : 0.8;
    if (length % (2 * columns))
        busiest_share = 1;
    double in_ddr =
        bytes * fmax(busiest_share / rates->port_bytes, (double)array->lines / rates->ddr_bytes);
    // A memory tile that is not on the edge reaches the tensors through its cache. Many short lines
    // on ports fare no better, since their routes from the edge share links.
    bool ends_on_edge = length % columns == 0 || array->lines * length == columns ||
                        (has_ports && 2 * length >= columns);
    double misses = ends_on_edge ? 0 : width * (double)(conv->step + 1) * MISS_CYCLES_A_WORD;
    return fmax(passes * pace, in_ddr) + misses;
}

static double estimated_cycles(ts_plan *plan, const ts_rates *rates, const ConvArray *array) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv *conv = &array->conv;
    // Where x is short, a pass reaches only some of the outputs.
    double reach = (double)conv->x.length / (double)conv->step + (double)array->r;
    double reached = fmin(reach / (double)conv->y.length, 1);
    double chunk = (double)default_chunk(machine, rates, array), passes = pass_count(array);
    double misses = has_cached_sums(machine, rates, array) ? chunk * first_use_cycles(conv) : 0;
    return share_of(array) * reached * output_cycles(plan, rates, array) + misses +
           ceil(share_of(array) / chunk) * passes * filling_cycles(machine, rates, array);
}

static bool fits(ts_plan *plan, const ConvArray *array) {
    return array->lines * array->r <= ts_machine_of(plan)->tiles &&
           ts_fits(plan, array->lines * (array->r + 2), 1, 1);
}

// A port cannot compute, and so cannot change a number's type.
static bool suits_its_ends(const ts_machine *machine, const ConvArray *array) {
    const Conv *conv = &array->conv;
    bool converts =
        conv->type != conv->sum_type || ts_buffer_type(conv->y.buffer) != conv->sum_type;
    return !converts || !ends_on_ports(machine, array);
}

// Of those that the user leaves open. If nothing fits, they are the least.
static void choose_lines(ts_plan *plan, const ts_rates *rates, ConvArray *best) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t outputs = best->conv.channels * best->conv.y.length;
    int64_t given_r = ts_given_or(plan, "mapping.r", 0),
            given_lines = ts_given_or(plan, "mapping.lines", 0);
    best->r = ts_larger(given_r, 1);
    best->lines = ts_larger(given_lines, 1);
    // In a line that is longer than x, most tiles would have only zeros at any time. A line of
    // rings goes at the pace of its slowest, so it is kept short.
    int64_t longest = ts_smaller(machine->has_dma ? SLIDES_R : machine->tiles, best->conv.x.length);
    ConvArray array = *best;
    double least = INFINITY;
    for (; array.r <= (given_r ? given_r : longest); array.r++) {
        for (array.lines = ts_larger(given_lines, 1);
             array.lines <= (given_lines ? given_lines : outputs) && fits(plan, &array);
             array.lines++) {
            double cycles = estimated_cycles(plan, rates, &array);
            if (cycles < least && suits_its_ends(machine, &array)) {
                least = cycles;
                *best = array;
            }
        }
    }
}

// Without an estimate: as many of the slides' lines as there is room for.
static void fill_with_lines(ts_plan *plan, ConvArray *array) {
    int64_t tiles = ts_machine_of(plan)->tiles;
    array->r = ts_given_or(plan, "mapping.r", ts_smaller(array->r, ts_larger(tiles - 2, 1)));
    array->lines = ts_smaller(array->conv.channels, ts_larger(tiles / (array->r + 2), 1));
}

ConvArray conv_array_of(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    ts_rates rates = ts_rates_of(plan);
    Conv conv = conv_of(plan);
    ConvArray array = {conv, .r = ts_smaller(SLIDES_R, ts_divide_up(conv.h.length, conv.step)),
                       .lines = ts_smaller(conv.channels, SLIDES_LINES)};
    if (machine->clusters && placement_is_given(plan))
        fill_with_lines(plan, &array);
    else if (machine->clusters)
        choose_lines(plan, &rates, &array);
    array.r = ts_choose(plan, "mapping.r", array.r);
    array.lines = ts_choose(plan, "mapping.lines", array.lines);
    if (!fits(plan, &array))
        ts_refuse(plan, array.lines > 1 ? "mapping.lines" : "mapping.r",
                  "r = %" PRId64 " and lines = %" PRId64 " need %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  array.r, array.lines, array.lines * array.r, 2 * array.lines, machine->tiles);
    int64_t chunk = ts_choose(plan, "mapping.chunk", default_chunk(machine, &rates, &array));
    array.chunk = ts_smaller(chunk, conv.y.length);
    array.block = ts_choose(plan, "mapping.block", default_block(machine, &rates, &array));
    return array;
}
