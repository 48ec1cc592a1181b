#include "kernels/common/strip_walk.h"

int64_t strip_grid_count(const ts_strip_loop *loop) {
    const ts_patch *whole = &loop->output.whole;
    return ts_divide_up(whole->rows, loop->height) * ts_divide_up(whole->columns, loop->width);
}

static ts_region region_of(const ts_strip_loop *loop, int64_t number) {
    if (loop->region)
        return loop->region(loop->context, number);
    const ts_patch *whole = &loop->output.whole;
    int64_t across = ts_divide_up(whole->columns, loop->width);
    return (ts_region){ts_piece(whole->rows, loop->height, number / across),
                       ts_piece(whole->columns, loop->width, number % across)};
}

bool strip_walk_next(StripWalk *walk) {
    const ts_strip_loop *loop = walk->loop;
    ts_strip *piece = &walk->piece;
    int64_t first_term = ts_end(piece->terms);
    piece->is_first = piece->is_last;
    if (piece->is_first) {
        if (walk->done >= loop->strips.count)
            return false;
        piece->number = loop->strips.first + walk->done++ * ts_larger(loop->stride, 1);
        piece->region = region_of(loop, piece->number);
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
