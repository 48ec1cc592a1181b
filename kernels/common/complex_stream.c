// Complex numbers in streams and block multiplies.
#include "models/include/tilesim_complex.h"

ts_word *ts_emit(ts_body *body, const ts_step *step) {
    // A body that is too long goes on counting, and is a fault when it runs.
    int64_t index = ts_smaller(body->count++, TS_MAX_STEPS - 1);
    ts_step *added = &body->steps[index];
    *added = *step;
    if (added->result.kind == TS_NOWHERE && !added->result.tee)
        added->result = ts_reg(&body->registers[index]);
    return &body->registers[index];
}

ts_complex_reg ts_emit_load_parts(ts_body *body, ts_view re, ts_view im) {
    ts_word *real = TS_EMIT(body, TS_MOVE, ts_in(re));
    return (ts_complex_reg){real, TS_EMIT(body, TS_MOVE, ts_in(im))};
}

ts_complex_reg ts_emit_load(ts_body *body, ts_patch patch) {
    return ts_emit_load_parts(body, ts_patch_part(patch, 0), ts_patch_part(patch, 1));
}

void ts_emit_store_parts(ts_body *body, ts_view re, ts_view im, ts_complex_reg value) {
    ts_redirect(body, value.re, ts_in(re));
    ts_redirect(body, value.im, ts_in(im));
}

void ts_emit_store(ts_body *body, ts_patch patch, ts_complex_reg value) {
    ts_emit_store_parts(body, ts_patch_part(patch, 0), ts_patch_part(patch, 1), value);
}

ts_complex_reg ts_emit_product(ts_body *body, ts_complex_reg a, ts_complex_reg b) {
    ts_word *re = TS_EMIT(body, TS_MUL, ts_reg(a.re), ts_reg(b.re));
    ts_word *im = TS_EMIT(body, TS_MUL, ts_reg(a.re), ts_reg(b.im));
    re = TS_EMIT(body, TS_FMS, ts_reg(a.im), ts_reg(b.im), ts_reg(re));
    im = TS_EMIT(body, TS_FMA, ts_reg(a.im), ts_reg(b.re), ts_reg(im));
    return (ts_complex_reg){re, im};
}

ts_complex_reg ts_emit_scaled(ts_body *body, ts_complex_reg a, ts_word factor) {
    ts_word *re = TS_EMIT(body, TS_MUL, ts_reg(a.re), ts_each(factor));
    return (ts_complex_reg){re, TS_EMIT(body, TS_MUL, ts_reg(a.im), ts_each(factor))};
}

ts_complex_reg ts_emit_turned_sum(ts_body *body, ts_complex_reg a, ts_complex_reg b,
                                  int64_t quarters) {
    // The term is b, -i b, -b or i b.
    static const ts_op for_re[] = {TS_ADD, TS_ADD, TS_SUB, TS_SUB};
    static const ts_op for_im[] = {TS_ADD, TS_SUB, TS_SUB, TS_ADD};
    int64_t turn = quarters & 3;
    ts_complex_reg sum;
    if (turn % 2) {
        sum.im = TS_EMIT(body, for_im[turn], ts_reg(a.im), ts_reg(b.re));
        sum.re = TS_EMIT(body, for_re[turn], ts_reg(a.re), ts_reg(b.im));
    } else {
        sum.re = TS_EMIT(body, for_re[turn], ts_reg(a.re), ts_reg(b.re));
        sum.im = TS_EMIT(body, for_im[turn], ts_reg(a.im), ts_reg(b.im));
    }
    return sum;
}

ts_view ts_real_form(ts_task *task, ts_patch matrix, ts_buffer *room) {
    if (matrix.parts == 1)
        return ts_patch_part(matrix, 0);
    int64_t row_words = 2 * matrix.columns;
    ts_patch upper = ts_dense(room, matrix.rows, matrix.columns, 2);
    upper.pitch = 2 * row_words;
    ts_patch lower = upper;
    lower.offset = row_words;
    ts_operand re = ts_in(ts_patch_part(matrix, 0)), im = ts_in(ts_patch_part(matrix, 1));
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_in(ts_patch_part(upper, 0)), re),
        TS_STEP(TS_MOVE, ts_in(ts_patch_part(upper, 1)), im),
        TS_STEP(TS_NEG, ts_in(ts_patch_part(lower, 0)), im),
        TS_STEP(TS_MOVE, ts_in(ts_patch_part(lower, 1)), re),
    };
    ts_stream(task, matrix.rows * matrix.columns, steps, TS_COUNT(steps));
    return ts_matrix(room, 0, 2 * matrix.rows, row_words, row_words);
}
