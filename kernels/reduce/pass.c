// To the strip loop, x is a matrix. Its terms go along the rows if the last axis is reduced, and
// otherwise down the columns:
//
//     [outer, terms]        [outer x terms, inner]
//     t t t t > y           t t t
//     t t t t > y           t t t
//                           v v v
//                           y y y
#include "kernels/reduce/pass.h"

#include "kernels/common/sizes.h"

static ts_patch matrix_of(const Reduction *r) {
    return r->inner == 1 ? ts_dense(r->x, r->outer, r->terms, r->parts)
                         : ts_dense(r->x, r->outer * r->terms, r->inner, r->parts);
}

Pass pass_of(const ts_machine *machine, Reduction r, int64_t slice_terms, int64_t chunk) {
    // A stream across the results needs many of them, or else so few terms that a strip has many.
    enum { MANY_RESULTS = 32, FEW_TERMS = 16 };
    // A piece takes at least so many terms, so that the sums are seldom loaded and stored.
    enum { LEAST_TERMS = 4 };
    Pass pass = {r, ts_dense(r.y, r.outer, r.inner, r.parts), .terms = {0, slice_terms}};
    pass.width = size_of_even_pieces(r.inner, chunk / ts_smaller(slice_terms, LEAST_TERMS));
    pass.is_across = pass.width >= MANY_RESULTS || r.terms <= FEW_TERMS;
    pass.ways = sum_ways(machine, &r);
    int64_t most_terms = chunk / pass.width;
    pass.piece_terms = size_of_even_pieces(
        slice_terms, pass.is_across ? ts_smaller(most_terms, MOST_TERMS_ACROSS) : most_terms);
    bool has_whole_matrices = pass.piece_terms == r.terms && pass.width == r.inner;
    pass.height =
        has_whole_matrices ? size_of_even_pieces(r.outer, chunk / (r.terms * r.inner)) : 1;
    return pass;
}

int64_t pass_strips(const Pass *pass) {
    return ts_divide_up(pass->output.rows, pass->height) *
           ts_divide_up(pass->output.columns, pass->width);
}

ts_region pass_needs(const Pass *pass, ts_region results, ts_span terms) {
    const Reduction *r = &pass->reduction;
    int64_t columns = pass->output.columns;
    int64_t first = results.rows.first * columns + results.columns.first;
    int64_t last = (ts_end(results.rows) - 1) * columns + ts_end(results.columns) - 1;
    if (r->inner == 1)
        return (ts_region){{first, last - first + 1}, terms};
    int64_t matrix = first / r->inner, later_matrices = last / r->inner - matrix;
    return (ts_region){{matrix * r->terms + terms.first, later_matrices * r->terms + terms.count},
                       {first % r->inner, last % r->inner - first % r->inner + 1}};
}

Terms pass_terms_in(const Pass *pass, ts_patch input, ts_region results, int64_t terms) {
    const Reduction *r = &pass->reduction;
    ts_patch first = r->inner == 1 ? ts_patch_transposed(input) : input;
    int64_t stride = first.pitch;
    bool rows_are_outer = r->inner > 1 && pass->output.columns == r->inner;
    first.pitch = rows_are_outer ? r->terms * stride : pass->output.columns * first.step;
    first.rows = results.rows.count;
    first.columns = results.columns.count;
    return (Terms){first, terms, stride};
}

static void sum_piece(ts_task *task, const Pass *pass, Terms terms, const ts_strip *piece) {
    Update update = {
        .combine = pass->reduction.combine,
        .before = piece->is_first ? (ts_patch){0} : piece->sums,
        .after = piece->is_last ? piece->output : piece->sums,
        .scale = piece->is_last ? pass->reduction.scale : 1,
    };
    if (pass->is_across)
        sum_across(task, terms, update);
    else
        sum_along(task, terms, update, pass->ways);
}

void pass_sum_all(ts_task *task, const Pass *pass, Terms terms, ts_patch sums, ts_patch output) {
    int64_t pieces = ts_divide_up(terms.count, pass->piece_terms);
    for (int64_t i = 0; i < pieces; i++) {
        ts_strip piece = {
            .is_first = i == 0, .is_last = i == pieces - 1, .sums = sums, .output = output};
        sum_piece(task, pass, terms_within(terms, ts_piece(terms.count, pass->piece_terms, i)),
                  &piece);
    }
}

static ts_span terms_of(const ts_strip *strip) {
    return ((const Pass *)strip->context)->terms;
}

static ts_region needs(const ts_strip *strip) {
    return pass_needs(strip->context, strip->region, strip->terms);
}

static void compute(ts_task *task, ts_strip *strip) {
    const Pass *pass = strip->context;
    sum_piece(task, pass, pass_terms_in(pass, strip->inputs[0], strip->region, strip->terms.count),
              strip);
}

ts_strip_loop pass_loop(const Pass *pass) {
    return (ts_strip_loop){
        .context = pass,
        .inputs = {{"terms", matrix_of(&pass->reduction), .needs = needs}},
        .output = {"results", .whole = pass->output},
        .height = pass->height,
        .width = pass->width,
        .strips = {0, pass_strips(pass)},
        .terms = terms_of,
        .most_terms = pass->piece_terms,
        .compute = compute,
        .sum_type = pass->reduction.sum_type,
    };
}
