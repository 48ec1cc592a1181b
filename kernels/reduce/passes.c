#include "kernels/reduce/passes.h"

#include "kernels/common/pace.h"
#include "kernels/common/sizes.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    ts_plan *plan;
    Reduction reduction;
    int64_t buffers;
    StripChoice choice;
} Sizing;

static Passes passes_of(const Sizing *sizing, int64_t slices) {
    const ts_machine *machine = ts_machine_of(sizing->plan);
    Reduction r = sizing->reduction;
    int64_t slice_terms = ts_divide_up(r.terms, slices), chunk = sizing->choice.size;
    Passes passes = {ts_divide_up(r.terms, slice_terms), pace_pes(sizing->plan, sizing->choice),
                     .first = pass_of(machine, r, slice_terms, chunk)};
    if (passes.slices == 1)
        return passes;
    passes.first.reduction.scale = 1;
    r.inner *= r.outer;
    r.outer = 1;
    r.terms = passes.slices;
    passes.second = pass_of(machine, r, passes.slices, chunk);
    return passes;
}

// Of one PE's rooms, for terms of that type.
static int64_t words_of_pass(const Pass *pass, ts_number_type type, int64_t buffers) {
    const Reduction *r = &pass->reduction;
    int64_t results = pass->height * pass->width * r->parts;
    int64_t terms = ts_words_of(type, results * pass->piece_terms) + SIZE_ALIGNMENT_WORDS;
    int64_t sums =
        ts_larger(ts_words_of(r->sum_type, results), ts_words_of(ts_buffer_type(r->y), results));
    return buffers * terms + (buffers + 1) * (sums + SIZE_ALIGNMENT_WORDS);
}

static bool fits(const Sizing *sizing, const Passes *passes) {
    const Reduction *r = &sizing->reduction;
    int64_t words = words_of_pass(&passes->first, ts_buffer_type(r->x), sizing->buffers);
    if (passes->slices > 1)
        words += words_of_pass(&passes->second, r->sum_type, sizing->buffers);
    return sizing->choice.pes * words <= ts_machine_of(sizing->plan)->scratchpad_words;
}

// For that many slices at once. The types of x and y stand in for that of the slices' sums.
static double cycles_of_pass(const Sizing *sizing, const Pass *pass, int64_t slices) {
    ts_plan *plan = sizing->plan;
    ts_rates rates = ts_rates_of(plan);
    ts_region strip = {{0, pass->height}, {0, pass->width}};
    int64_t pieces = ts_divide_up(pass->terms.count, pass->piece_terms), strips = pass_strips(pass);
    double results = (double)(pass->height * pass->width * pass->reduction.parts);
    double terms = results * (double)pass->piece_terms;
    // Only terms that lie side by side fill the lanes.
    double lanes = pass->reduction.inner > 1 ? fmax(rates.vector_products / 2, 1) : 1;
    StripCost cost = {.compute_cycles =
                          pass->is_across ? terms / lanes : terms + results * rates.loop_cycles};
    pace_add_transfer(plan, &cost, pass_loop(pass).inputs[0].whole,
                      pass_needs(pass, strip, (ts_span){0, pass->piece_terms}), 1);
    pace_add_transfer(plan, &cost, pass->output, strip, 1 / (double)pieces);
    int64_t sharers = ts_smaller(strips, pace_pes(plan, sizing->choice) / slices);
    int64_t busy = slices * ts_divide_up(strips, ts_divide_up(strips, sharers));
    return pace_cycles(plan, cost, slices * strips * pieces, busy, sizing->buffers);
}

static double cycles_with_slices(const void *context, int64_t slices) {
    const Sizing *sizing = context;
    Passes passes = passes_of(sizing, slices);
    if (slices > passes.pes || !fits(sizing, &passes))
        return INFINITY;
    double cycles = cycles_of_pass(sizing, &passes.first, passes.slices);
    if (passes.slices == 1)
        return cycles;
    double last_put = ts_rates_of(sizing->plan).transfer_cycles;
    return cycles + last_put + cycles_of_pass(sizing, &passes.second, 1);
}

static int64_t slices_for(const Sizing *sizing) {
    if (ts_has_value(sizing->plan, "mapping.slices"))
        return ts_integer(sizing->plan, "mapping.slices");
    // Usually, as many as give every PE work, while a slice is still a few pieces.
    enum { LEAST_PIECES = 2 };
    Passes whole = passes_of(sizing, 1);
    int64_t terms = sizing->reduction.terms;
    int64_t usual = ts_smaller(whole.pes / pass_strips(&whole.first),
                               terms / (LEAST_PIECES * whole.first.piece_terms));
    return pace_best_size(ts_larger(usual, 1), ts_smaller(whole.pes, terms), cycles_with_slices,
                          sizing);
}

static double cycles_with(const void *context, StripChoice choice) {
    Sizing sizing = *(const Sizing *)context;
    sizing.choice = choice;
    return cycles_with_slices(&sizing, slices_for(&sizing));
}

Passes passes_choose(ts_plan *plan, Reduction reduction, int64_t buffers) {
    enum { USUAL_BYTES = 8192 };
    Sizing sizing = {plan, reduction, .buffers = buffers};
    int64_t usual = USUAL_BYTES / ts_bytes_of(ts_buffer_type(reduction.x), reduction.parts);
    StripSearch search = {"mapping.chunk",
                          {usual, ts_machine_of(plan)->pes_per_cluster},
                          4 * usual,
                          cycles_with,
                          &sizing};
    sizing.choice = pace_choose(plan, search);
    int64_t slices = ts_choose(plan, "mapping.slices", slices_for(&sizing));
    Passes passes = passes_of(&sizing, slices);
    if (slices > passes.pes)
        ts_refuse(plan, "mapping.slices",
                  "mapping.slices is %" PRId64 ", but each needs a PE, and there are %" PRId64,
                  slices, passes.pes);
    return passes;
}
