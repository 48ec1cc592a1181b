#include "kernels/common/triangular_product.h"

ts_complex_reg emit_element_load(ts_body *body, ts_patch patch) {
    if (patch.parts == 2)
        return ts_emit_load(body, patch);
    return (ts_complex_reg){.re = TS_EMIT(body, TS_MOVE, ts_in(ts_patch_part(patch, 0)))};
}

static void emit_part_store(ts_body *body, ts_patch patch, int64_t part, ts_word *value) {
    ts_emit(body, &TS_STEP(TS_MOVE, ts_in(ts_patch_part(patch, part)), ts_reg(value)));
}

void emit_element_store(ts_body *body, ts_patch patch, ts_complex_reg value) {
    emit_part_store(body, patch, 0, value.re);
    if (patch.parts == 2)
        emit_part_store(body, patch, 1, value.im);
}

static ts_patch second_rows_of(ts_patch form) {
    form.offset += form.pitch / 2;
    return form;
}

void emit_real_form_store(ts_body *body, ts_patch form, ts_complex_reg value,
                          Conjugation conjugation) {
    if (form.parts == 1) {
        emit_element_store(body, form, value);
        return;
    }
    // The second row is the first times i or, for a conjugate left factor, times -i.
    ts_complex_reg first = value, second = {value.im, value.re};
    if (conjugation == CONJUGATE_LEFT)
        second.im = TS_EMIT(body, TS_NEG, ts_reg(value.re));
    else if (conjugation == CONJUGATE_RIGHT)
        first.im = TS_EMIT(body, TS_NEG, ts_reg(value.im));
    else
        second.re = TS_EMIT(body, TS_NEG, ts_reg(value.im));
    emit_element_store(body, form, first);
    emit_element_store(body, second_rows_of(form), second);
}

ts_complex_reg emit_element_scaled(ts_body *body, ts_complex_reg value, ts_operand factor) {
    ts_word *scale = TS_EMIT(body, TS_MOVE, factor);
    value.re = TS_EMIT(body, TS_MUL, ts_reg(value.re), ts_reg(scale));
    if (value.im)
        value.im = TS_EMIT(body, TS_MUL, ts_reg(value.im), ts_reg(scale));
    return value;
}

void subtract_product(ts_task *task, ts_patch c, ts_patch left, ts_patch right_form) {
    if (!c.rows || !c.columns)
        return;
    ts_view result = ts_patch_view(c);
    if (c.parts == 1) {
        ts_block_multiply(task, result, TS_SUBTRACT, ts_patch_part(left, 0),
                          ts_patch_part(right_form, 0));
    } else if (left.step == left.parts) {
        ts_view right = ts_matrix(right_form.buffer, right_form.offset, 2 * right_form.rows,
                                  2 * right_form.columns, right_form.pitch / 2);
        ts_block_multiply(task, result, TS_SUBTRACT, ts_patch_view(left), right);
    } else {
        // The numbers of a transposed row are not evenly spaced, but its real parts are.
        ts_block_multiply(task, result, TS_SUBTRACT, ts_patch_part(left, 0),
                          ts_patch_view(right_form));
        ts_block_multiply(task, result, TS_SUBTRACT, ts_patch_part(left, 1),
                          ts_patch_view(second_rows_of(right_form)));
    }
}
