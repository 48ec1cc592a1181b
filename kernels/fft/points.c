#include "kernels/fft/points.h"

void fft_wait_for_team(const Member *member) {
    if (member->strip->barrier)
        ts_barrier_wait(member->task, member->strip->barrier);
}

// Cuts along the axis that leaves the busiest PE the least. An outer one may leave it an eighth
// more, since its loops are longer and keep to their own banks.
bool fft_share_begin(Share *share, const Member *member, Block block) {
    const int64_t counts[] = {block.width, block.length, block.rows};
    int64_t members = member->strip->members, all = block.width * block.length * block.rows;
    int64_t least = all;
    int best = 0;
    if (!all)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        share->axes[axis] = (ts_span){0, counts[axis]};
        int64_t most = all / counts[axis] * ts_divide_up(counts[axis], members);
        if (most <= least + least / 8) {
            best = axis;
            least = most;
        }
    }
    share->axes[best] = ts_share(counts[best], members, member->strip->member);
    share->elements = all / counts[best] * share->axes[best].count;
    share->member = member;
    share->body.count = 0;
    return share->elements > 0;
}

void fft_share_run(Share *share) {
    ts_body_run(share->member->task, &share->body, share->elements);
}

static ts_view view_of(const Share *share, Points points, int64_t part) {
    const int64_t strides[] = {points.column, points.point, points.row};
    ts_view view = {points.buffer, points.offset + part * points.imaginary, .rank = 3};
    for (int axis = 0; axis < 3; axis++) {
        view.offset += share->axes[axis].first * strides[axis];
        view.count[axis] = share->axes[axis].count;
        view.stride[axis] = strides[axis];
    }
    return view;
}

static ts_operand constant(const Share *share, double value) {
    return ts_each(ts_constant(share->member->task, value));
}

static ts_complex_reg load(Share *share, Points points, ts_op op, const ts_operand factors[2]) {
    ts_body *body = &share->body;
    ts_word *re = TS_EMIT(body, op, ts_in(view_of(share, points, 0)), factors[0]);
    if (!points.imaginary)
        return (ts_complex_reg){re, TS_EMIT(body, TS_MOVE, constant(share, 0))};
    return (ts_complex_reg){re, TS_EMIT(body, op, ts_in(view_of(share, points, 1)), factors[1])};
}

ts_complex_reg fft_load(Share *share, Points points, double scale) {
    if (scale == 1 && points.imaginary)
        return ts_emit_load_parts(&share->body, view_of(share, points, 0),
                                  view_of(share, points, 1));
    ts_operand factor = constant(share, scale);
    return load(share, points, scale == 1 ? TS_MOVE : TS_MUL, (ts_operand[]){factor, factor});
}

ts_complex_reg fft_load_weighted(Share *share, Points points, Points window) {
    ts_operand weights[] = {ts_in(view_of(share, window, 0)), ts_in(view_of(share, window, 1))};
    if (!window.imaginary)
        weights[0] = weights[1] = ts_reg(TS_EMIT(&share->body, TS_MOVE, weights[0]));
    return load(share, points, TS_MUL, weights);
}

ts_complex_reg fft_twiddled(Share *share, ts_complex_reg a, Points twiddles, double scale) {
    return ts_emit_product(&share->body, a,
                           fft_load(share, twiddles, scale / share->member->fft->one));
}

ts_complex_reg fft_scaled(Share *share, ts_complex_reg a, double scale) {
    if (scale == 1)
        return a;
    return ts_emit_scaled(&share->body, a, ts_constant(share->member->task, scale));
}

void fft_store(Share *share, Points points, ts_complex_reg value) {
    ts_emit_store_parts(&share->body, view_of(share, points, 0), view_of(share, points, 1), value);
}
