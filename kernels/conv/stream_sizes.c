// Chooses the systolic convolution's sizes. Long lines spend the smallest share of their tiles on
// memory, but take the longest to fill, and leave the most tiles idle in a filter's last pass.
#include "kernels/conv/stream.h"

#include <inttypes.h>
#include <math.h>

// A memory tile's sums get half of its share of the scratchpad, and the rings the rest.
static int64_t spare_sums(const ts_machine *machine, const Conv *conv) {
    return machine->scratchpad_words / machine->pes_per_cluster / 2 /
           ts_words_of(conv->sum_type, 1);
}

static int64_t share_of(const Conv *conv, int64_t lines) {
    return ts_divide_up(conv->channels * conv->y.length, lines);
}

static int64_t default_chunk(const ts_machine *machine, const Conv *conv) {
    return ts_smaller(conv->y.length, ts_larger(spare_sums(machine, conv) / conv->width, 1));
}

// In the time that a sample takes at a tile.
static double estimated_steps(const ts_machine *machine, const Conv *conv, int64_t r,
                              int64_t lines) {
    // For each tile of a line, to load its tap and to pass the first sample on.
    enum { FILL_STEPS = 3, RING_FILL_STEPS = 24 };
    int64_t group = r * conv->step, taps = conv->h.length;
    int64_t passes = taps / group * conv->step + ts_smaller(taps % group, conv->step);
    int64_t share = share_of(conv, lines),
            chunks = ts_divide_up(share, default_chunk(machine, conv));
    // Where x is short, a pass reaches only some of the outputs.
    double reached =
        fmin((double)(conv->x.length + group) / (double)(conv->y.length * conv->step), 1);
    int64_t fill = chunks * (r + 2) * (machine->has_dma ? RING_FILL_STEPS : FILL_STEPS);
    return (double)passes * ((double)share * reached + (double)fill);
}

static int64_t default_lines(ts_plan *plan, const Conv *conv, int64_t r) {
    enum { SLIDES_LINES = 2 };
    const ts_machine *machine = ts_machine_of(plan);
    if (!machine->clusters)
        return ts_smaller(conv->channels, SLIDES_LINES);
    return ts_smaller(ts_larger(machine->tiles / (r + 2), 1), conv->channels * conv->y.length);
}

static int64_t default_r(ts_plan *plan, const Conv *conv) {
    enum { SLIDES_R = 6 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t most = ts_divide_up(conv->h.length, conv->step);
    if (!machine->clusters)
        return ts_smaller(SLIDES_R, most);
    most = ts_smaller(most, machine->tiles / ts_given_or(plan, "mapping.lines", 1) - 2);
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t r = 1; r <= most; r++) {
        int64_t lines = ts_given_or(plan, "mapping.lines", default_lines(plan, conv, r));
        double steps = estimated_steps(machine, conv, r, lines);
        if (steps <= least) {
            least = steps;
            best = r;
        }
    }
    return best;
}

static int64_t default_block(const ts_machine *machine, const Conv *conv) {
    // A tile has up to four rings, of three tokens each.
    return machine->has_dma ? ts_larger(ts_smaller(256, spare_sums(machine, conv) / 16), 1) : 1;
}

ConvArray conv_array_of(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Conv conv = conv_of(plan);
    int64_t r = ts_choose(plan, "mapping.r", default_r(plan, &conv));
    int64_t lines = ts_choose(plan, "mapping.lines", default_lines(plan, &conv, r));
    if (lines * r > machine->tiles || !ts_fits(plan, lines * (r + 2), 1, 1))
        ts_refuse(plan, lines > 1 ? "mapping.lines" : "mapping.r",
                  "r = %" PRId64 " and lines = %" PRId64 " need %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, lines, lines * r, 2 * lines, machine->tiles);
    int64_t chunk = ts_choose(plan, "mapping.chunk", default_chunk(machine, &conv));
    return (ConvArray){conv, r, lines, ts_smaller(chunk, conv.y.length),
                       .block = ts_choose(plan, "mapping.block", default_block(machine, &conv))};
}
