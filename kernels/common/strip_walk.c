#include "kernels/common/strip_walk.h"

int64_t strip_grid_count(const ts_strip_loop *loop) {
    const ts_patch *whole = &loop->output.whole;
    return ts_divide_up(whole->rows, loop->height) * ts_divide_up(whole->columns, loop->width);
}

int64_t strip_cell_at(const ts_strip_loop *loop, ts_region region) {
    int64_t across = ts_divide_up(loop->output.whole.columns, loop->width);
    return region.rows.first / loop->height * across + region.columns.first / loop->width;
}

ts_region strip_cell(const ts_strip_loop *loop, int64_t number) {
    const ts_patch *whole = &loop->output.whole;
    int64_t across = ts_divide_up(whole->columns, loop->width);
    return (ts_region){ts_piece(whole->rows, loop->height, number / across),
                       ts_piece(whole->columns, loop->width, number % across)};
}

static ts_region region_of(const ts_strip_loop *loop, int64_t number) {
    return loop->region ? loop->region(loop->context, number) : strip_cell(loop, number);
}

static bool next_of_loop(StripWalk *walk) {
    const ts_strip_loop *loop = walk->loop;
    if (walk->done >= loop->strips.count)
        return false;
    walk->piece.number = loop->strips.first + walk->done++ * ts_larger(loop->stride, 1);
    walk->piece.region = region_of(loop, walk->piece.number);
    return true;
}

// How many runs a span has a part in.
static int64_t runs_in(ts_span span, int64_t run) {
    if (!span.count || !run)
        return span.count > 0;
    return ts_divide_up(ts_end(span), run) - span.first / run;
}

static ts_span part_in_run(ts_span span, int64_t run, int64_t index) {
    if (!run)
        return span;
    int64_t first = (span.first / run + index) * run;
    return ts_clip(span, first, first + run);
}

static bool next_of_region(StripWalk *walk) {
    const ts_fusion *fusion = walk->fusion;
    const ts_strip_loop *loop = walk->loop;
    int64_t across = runs_in(walk->region.columns, fusion->run_columns);
    if (walk->done >= across * runs_in(walk->region.rows, fusion->run_rows))
        return false;
    ts_region region = {
        part_in_run(walk->region.rows, fusion->run_rows, walk->done / across),
        part_in_run(walk->region.columns, fusion->run_columns, walk->done % across),
    };
    int64_t cell = strip_cell_at(loop, region);
    walk->piece.number = fusion->numbers ? fusion->numbers[cell] : cell;
    walk->piece.region = region;
    walk->done++;
    return true;
}

bool strip_walk_next(StripWalk *walk) {
    const ts_strip_loop *loop = walk->loop;
    ts_strip *piece = &walk->piece;
    int64_t first_term = ts_end(piece->terms);
    piece->is_first = piece->is_last;
    if (piece->is_first) {
        if (!(walk->fusion ? next_of_region(walk) : next_of_loop(walk)))
            return false;
        ts_span terms = loop->terms ? loop->terms(piece) : (ts_span){0, 0};
        first_term = terms.first;
        walk->terms_end = ts_end(terms);
    }
    int64_t left = walk->terms_end - first_term;
    piece->terms =
        (ts_span){first_term, loop->most_terms > 0 ? ts_smaller(left, loop->most_terms) : left};
    piece->is_last = piece->terms.count == left;
    return true;
}

ts_region strip_needs(const ts_strip_input *input, const ts_strip *piece) {
    return input->needs ? input->needs(piece) : piece->region;
}

ts_patch strip_packed(ts_patch whole, ts_region region, int64_t pitch, ts_buffer *room) {
    ts_patch patch = ts_dense(room, region.rows.count, region.columns.count, whole.parts);
    if (!whole.step) {
        patch.step = 0;
        patch.pitch = whole.parts;
    }
    patch.pitch = whole.pitch ? ts_larger(patch.pitch, pitch) : 0;
    return patch;
}

int64_t strip_room_numbers(ts_patch whole, ts_region region, int64_t pitch) {
    ts_patch patch = strip_packed(whole, region, pitch, NULL);
    int64_t last = (patch.rows - 1) * patch.pitch + (patch.columns - 1) * patch.step;
    return ts_larger(last + patch.parts, 0);
}
