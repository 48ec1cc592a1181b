// The data-parallel dot product. The rows are dealt out to the PEs. A strip is several short rows,
// or one long one in pieces. Where there are fewer rows than PEs, several share each row, and the
// first of them adds their parts up.
#include "kernels/dot/dot.h"

#include "kernels/common/pace.h"
#include "kernels/common/sizes.h"

#include <inttypes.h>
#include <math.h>

// What one PE sums.
typedef struct {
    ts_span rows, terms;
    int64_t height; // of a strip
    // These are for PEs that share a row.
    int64_t rank, sharers;
    ts_buffer *parts; // a sum for each
    ts_buffer *total; // the first one's room for the result, which may be `parts`
    ts_barrier *barrier;
    ts_buffer *c;
} Share;

static ts_region rows_of(const void *context, int64_t number) {
    const Share *share = context;
    return (ts_region){dot_piece(share->rows, share->height, number), {0, 1}};
}

static ts_span terms_of(const ts_strip *strip) {
    return ((const Share *)strip->context)->terms;
}

static ts_region terms_needed(const ts_strip *strip) {
    return (ts_region){strip->region.rows, strip->terms};
}

static ts_view row_of(ts_patch patch, int64_t row) {
    return ts_patch_view(ts_crop(patch, (ts_span){row, 1}, (ts_span){0, patch.columns}));
}

static void sum_piece(ts_task *task, ts_strip *strip) {
    const Share *share = strip->context;
    ts_patch sums = strip->sums;
    if (share->parts)
        sums = (ts_patch){share->parts, .offset = share->rank, .pitch = 1};
    ts_patch results = strip->is_last && !share->parts ? strip->output : sums;
    for (int64_t row = 0; row < strip->region.rows.count; row++) {
        ts_word sum = ts_dot(task, row_of(strip->inputs[0], row), row_of(strip->inputs[1], row));
        if (!strip->is_first)
            sum = ts_add(task, ts_load(task, sums.buffer, sums.offset + row * sums.pitch), sum);
        ts_store(task, results.buffer, results.offset + row * results.pitch, sum);
    }
}

static void sum_shared_row(ts_task *task, const ts_member *member) {
    const Share *share = member->context;
    ts_run_strips(task, member, 0);
    ts_barrier_wait(task, share->barrier);
    if (share->rank > 0)
        return;
    ts_word sum = ts_load(task, share->parts, 0);
    ts_view others = ts_range(share->parts, 1, share->sharers - 1);
    TS_APPLY(task, share->sharers - 1, TS_ADD, ts_reg(&sum), ts_reg(&sum), ts_in(others));
    ts_store(task, share->total, 0, sum);
    ts_copy(task, ts_range(share->c, share->rows.first, 1), ts_range(share->total, 0, 1));
}

static void share_row(ts_plan *plan, const Dot *dot, Share *share, ts_task *task) {
    const Share *first = share - share->rank;
    if (share == first) {
        ts_number_type type = ts_buffer_type(dot->c);
        share->parts = ts_local_new_of(plan, task, "parts", dot->sum_type, share->sharers);
        share->total =
            type == dot->sum_type ? share->parts : ts_local_new_of(plan, task, "total", type, 1);
        share->barrier = ts_barrier_new(plan, "row");
    }
    share->parts = first->parts;
    share->barrier = first->barrier;
    ts_barrier_join(share->barrier, task);
}

// How the PEs share the work: each group takes some rows, and each of its PEs some of their terms.
typedef struct {
    int64_t groups, sharers;
} Split;

static Split split_of(const Dot *dot, int64_t pes) {
    // A shorter part of a row is not worth the set-up of its transfers.
    enum { LEAST_TERMS = 256 };
    int64_t groups = ts_smaller(dot->batch, pes);
    return (Split){groups, ts_smaller(pes / groups, ts_divide_up(dot->n, LEAST_TERMS))};
}

// A PE has a room for a and one for b in each buffer, and rooms for its sums.
static int64_t words_needed(const Dot *dot, ts_region piece, int64_t buffers, int64_t sharers) {
    enum { WORDS_OF_A_SUM = 2 };
    int64_t room =
        ts_words_of(dot->type, piece.rows.count * piece.columns.count) + SIZE_ALIGNMENT_WORDS;
    int64_t sums = WORDS_OF_A_SUM * piece.rows.count + SIZE_ALIGNMENT_WORDS;
    return 2 * buffers * room + (buffers + 1) * sums + ts_words_of(dot->sum_type, sharers);
}

static double cycles_with(const void *context, StripChoice choice) {
    ts_plan *plan = (ts_plan *)context;
    Dot dot = dot_of(plan);
    Split split = split_of(&dot, pace_pes(plan, choice));
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t rows = ts_divide_up(dot.batch, split.groups),
            terms = ts_divide_up(dot.n, split.sharers);
    int64_t height = ts_smaller(ts_larger(choice.size / terms, 1), rows),
            width = ts_smaller(choice.size, terms);
    ts_region piece = {{0, height}, {0, width}};
    if (choice.pes * words_needed(&dot, piece, buffers, split.sharers) >
        ts_machine_of(plan)->scratchpad_words)
        return INFINITY;

    // A row waits for its first terms, and then for its partial sums to be added up.
    ts_rates rates = ts_rates_of(plan);
    StripCost cost = {.compute_cycles = (double)height * ((double)width / rates.vector_products +
                                                          2 * rates.loop_cycles)};
    int64_t pieces = ts_divide_up(terms, width), pes = split.groups * split.sharers;
    pace_add_transfer(plan, &cost, ts_dense(dot.a, dot.batch, dot.n, 1), piece, 2);
    pace_add_transfer(plan, &cost, ts_dense(dot.c, dot.batch, 1, 1),
                      (ts_region){piece.rows, {0, 1}}, 1 / (double)pieces);
    double strips = (double)(dot.batch * dot.n) / (double)(height * width);
    return pace_cycles(plan, cost, ts_larger((int64_t)ceil(strips), pes), pes, buffers);
}

static StripChoice choose_chunks(ts_plan *plan, const Dot *dot) {
    enum { USUAL_BYTES = 8192 };
    int64_t usual = USUAL_BYTES / ts_bytes_of(dot->type, 1);
    StripSearch search = {"mapping.chunk",
                          {usual, ts_machine_of(plan)->pes_per_cluster},
                          4 * usual,
                          cycles_with,
                          plan};
    return pace_choose(plan, search);
}

static void offer_fusion(ts_plan *plan, ts_strip_loop loop, const Dot *dot, int64_t sharers) {
    static const char *const unused_keys[] = {"pes", "buffers", NULL};
    loop.height = loop.width = 1;
    if (sharers == 1)
        ts_offer_fusion(plan, (ts_fusion){loop, .unused_keys = unused_keys});
    else
        ts_decline_fusion(plan, "%" PRId64 " PEs share each sum along its last axis, of %" PRId64,
                          sharers, dot->n);
}

void dot_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Dot dot = dot_of(plan);
    StripChoice choice = choose_chunks(plan, &dot);
    Split split = split_of(&dot, pace_pes(plan, choice));
    int64_t groups = split.groups, sharers = split.sharers, chunk = choice.size;
    int64_t buffers = ts_integer(plan, "mapping.buffers");

    ts_strip_loop loop = {
        .inputs = {{"a chunk", ts_broadcast(ts_tensor_patch(plan, "a"), dot.batch),
                    .needs = terms_needed},
                   {"b chunk", ts_broadcast(ts_tensor_patch(plan, "b"), dot.batch),
                    .needs = terms_needed}},
        .output = {"sums", .whole = ts_dense(sharers > 1 ? NULL : dot.c, dot.batch, 1, 1)},
        .region = rows_of,
        .terms = terms_of,
        .most_terms = chunk,
        .compute = sum_piece,
        .sum_type = dot.sum_type,
    };
    int64_t count = groups * sharers, per_cluster = ts_divide_up(count, machine->clusters);
    Share *shares = ts_host_memory(plan, count, sizeof *shares);
    for (int64_t i = 0; i < count; i++) {
        ts_span rows = ts_share(dot.batch, groups, i / sharers),
                terms = ts_share(dot.n, sharers, i % sharers);
        shares[i] = (Share){rows,        terms,   ts_larger(chunk / terms.count, 1),
                            i % sharers, sharers, .c = dot.c};
        loop.context = &shares[i];
        loop.strips.count = ts_divide_up(rows.count, shares[i].height);
        ts_team_def def = {&loop, .cluster = i / per_cluster, .buffers = buffers,
                           .run = sharers > 1 ? sum_shared_row : NULL};
        ts_team *pe = ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
        if (sharers > 1)
            share_row(plan, &dot, &shares[i], ts_team_task(pe, 0));
    }
    offer_fusion(plan, loop, &dot, sharers);
}
