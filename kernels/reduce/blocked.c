// The PEs share out the strips of y. Where those are too few, the terms are cut into slices too.
// Each slice's sums then go to DDR, and after a barrier a second pass adds them up:
//
//     x[outer, terms, inner]  >  sums[slices, outer x inner]  >  y[outer, inner]
#include "kernels/reduce/pass.h"

#include <inttypes.h>

typedef struct {
    int64_t slices;
    Pass first;  // over the first slice
    Pass second; // if there are several
} Passes;

// The sums of the slices have no buffer yet.
static Passes passes_of(const ts_machine *machine, Reduction r, int64_t slices, int64_t chunk) {
    int64_t slice_terms = ts_divide_up(r.terms, slices);
    Passes passes = {ts_divide_up(r.terms, slice_terms),
                     .first = pass_of(machine, r, slice_terms, chunk)};
    if (passes.slices == 1)
        return passes;
    passes.first.reduction.scale = 1;
    r = (Reduction){1,   passes.slices, r.outer * r.inner, r.parts,   NULL,
                    r.y, r.combine,     r.scale,           r.sum_type};
    passes.second = pass_of(machine, r, passes.slices, chunk);
    return passes;
}

static ts_span slice_of(const Passes *passes, int64_t slice) {
    return ts_piece(passes->first.reduction.terms, passes->first.terms.count, slice);
}

// ---- Fused: a PE has all the terms of its results, and adds them up in the same order ----

static ts_region all_terms_needed(const ts_strip *strip) {
    const Pass *first = &((const Passes *)strip->context)->first;
    return pass_needs(first, strip->region, (ts_span){0, first->reduction.terms});
}

static int64_t numbers_of_sums(const void *context, int64_t rows, int64_t columns) {
    const Passes *passes = context;
    return passes->slices * rows * columns * passes->first.reduction.parts;
}

static void sum_all_slices(ts_task *task, ts_strip *strip) {
    const Passes *passes = strip->context;
    const Pass *first = &passes->first;
    ts_patch y = strip->output, sums = ts_dense(strip->scratch[0], y.rows, y.columns, y.parts);
    Terms terms = pass_terms_in(first, strip->inputs[0], strip->region, first->reduction.terms);
    if (passes->slices == 1) {
        pass_sum_all(task, first, terms, sums, y);
        return;
    }
    Terms slices = {sums, passes->slices, .stride = y.rows * sums.pitch};
    for (int64_t slice = 0; slice < passes->slices; slice++) {
        ts_patch own = terms_within(slices, (ts_span){slice, 1}).first;
        pass_sum_all(task, first, terms_within(terms, slice_of(passes, slice)), own, own);
    }
    pass_sum_all(task, &passes->second, slices, sums, y);
}

// The strips have y's own rows, which the next stage can then take with a halo.
static void offer_fusion(ts_plan *plan, Passes passes) {
    static const char *const unused_keys[] = {"buffers", NULL};
    Passes *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = passes;
    const Reduction *r = &kept->first.reduction;
    ts_patch y = ts_tensor_patch(plan, "y");
    kept->first.output = y;
    ts_strip_loop loop = {
        .context = kept,
        .inputs = {{"terms", pass_loop(&kept->first).inputs[0].whole, .needs = all_terms_needed}},
        .output = {"results", .whole = y},
        .height = 1,
        .width = 1,
        .compute = sum_all_slices,
        .scratch = {{"sums", r->sum_type, numbers_of_sums}},
    };
    int64_t run_rows = r->inner > y.columns ? r->inner / y.columns : 0;
    ts_offer_fusion(plan, (ts_fusion){loop, run_rows, .unused_keys = unused_keys});
}

// ---- Defaults ----

static int64_t words_of_pass(const Pass *pass, ts_number_type type, int64_t buffers) {
    enum { ALIGNMENT_WORDS = 8 };
    const Reduction *r = &pass->reduction;
    int64_t results = pass->height * pass->width * r->parts;
    int64_t terms = ts_words_of(type, results * pass->piece_terms) + ALIGNMENT_WORDS;
    int64_t sums =
        ts_larger(ts_words_of(r->sum_type, results), ts_words_of(ts_buffer_type(r->y), results));
    return buffers * terms + (buffers + 1) * (sums + ALIGNMENT_WORDS);
}

static bool fits(const ts_machine *machine, Passes passes, int64_t buffers) {
    const Reduction *r = &passes.first.reduction;
    int64_t words = words_of_pass(&passes.first, ts_buffer_type(r->x), buffers);
    if (passes.slices > 1)
        words += words_of_pass(&passes.second, r->sum_type, buffers);
    return machine->pes_per_cluster * words <= machine->scratchpad_words;
}

static int64_t default_slices(const ts_machine *machine, Reduction r, int64_t chunk) {
    // The second pass takes about as long as so many terms, and a shorter slice is not worth the
    // set-up of its transfer.
    enum { SECOND_PASS = 2048, LEAST_SLICE = 256 };
    Pass whole = pass_of(machine, r, r.terms, chunk);
    int64_t numbers = whole.width * r.terms * r.parts;
    int64_t slices = ts_smaller(machine->tiles / pass_strips(&whole), numbers / LEAST_SLICE);
    slices = ts_smaller(slices, r.terms / 4);
    return slices > 1 && numbers - numbers / slices > SECOND_PASS ? slices : 1;
}

static Passes choose_passes(ts_plan *plan, Reduction r, int64_t buffers) {
    enum { MOST_BYTES = 8192, LEAST_CHUNK = 256 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t chunk = MOST_BYTES / ts_bytes_of(ts_buffer_type(r.x), r.parts);
    while (chunk > LEAST_CHUNK && r.outer * r.terms * r.inner < chunk * machine->tiles)
        chunk /= 2;
    for (; chunk > 1; chunk /= 2) {
        int64_t slices = ts_given_or(plan, "mapping.slices", default_slices(machine, r, chunk));
        if (fits(machine, passes_of(machine, r, slices, chunk), buffers))
            break;
    }
    chunk = ts_choose(plan, "mapping.chunk", chunk);
    int64_t slices = ts_choose(plan, "mapping.slices", default_slices(machine, r, chunk));
    if (slices > machine->tiles)
        ts_refuse(plan, "mapping.slices",
                  "mapping.slices is %" PRId64 ", but each needs a PE, and there are %" PRId64,
                  slices, machine->tiles);
    return passes_of(machine, r, slices, chunk);
}

// ---- On its own ----

typedef struct {
    Pass pass; // first, since this is also the context of the PE's first loop
    ts_barrier *barrier;
} Slice;

static void run_both_passes(ts_task *task, const ts_member *member) {
    ts_run_strips(task, member, 0);
    ts_barrier_wait(task, ((const Slice *)member->context)->barrier);
    ts_run_strips(task, member, 1);
}

void reduce_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Reduction r = reduction_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    Passes *passes = ts_host_memory(plan, 1, sizeof *passes);
    *passes = choose_passes(plan, r, buffers);
    offer_fusion(plan, *passes);

    bool is_sliced = passes->slices > 1;
    int64_t numbers = ts_buffer_words(r.y);
    ts_barrier *barrier = is_sliced ? ts_barrier_new(plan, "slices") : NULL;
    if (is_sliced)
        passes->first.output.buffer = passes->second.reduction.x =
            ts_global_new_of(plan, "sums of slices", r.sum_type, passes->slices * numbers);
    Slice *slices = ts_host_memory(plan, passes->slices, sizeof *slices);
    for (int64_t i = 0; i < passes->slices; i++) {
        slices[i] = (Slice){passes->first, barrier};
        slices[i].pass.terms = slice_of(passes, i);
        slices[i].pass.output.offset = i * numbers;
    }

    int64_t sharers = ts_smaller(pass_strips(&passes->first), machine->tiles / passes->slices);
    int64_t count = sharers * passes->slices;
    for (int64_t i = 0; i < count; i++) {
        ts_strip_loop loops[2] = {pass_loop(&slices[i % passes->slices].pass)};
        loops[0].strips = ts_share(loops[0].strips.count, sharers, i / passes->slices);
        if (is_sliced) {
            loops[1] = pass_loop(&passes->second);
            loops[1].strips = ts_share(loops[1].strips.count, count, i);
        }
        ts_team_def def = {loops, 1 + is_sliced, i * machine->clusters / count, buffers,
                           is_sliced ? run_both_passes : NULL};
        ts_team *pe = ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
        if (is_sliced)
            ts_barrier_join(barrier, ts_team_task(pe, 0));
    }
}
