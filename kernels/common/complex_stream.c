// Complex numbers in streams and block multiplies.
#include "models/include/tilesim_complex.h"

// A body that is too long goes on counting, and is a fault when it runs.
static int64_t next_index(ts_body *body) {
    return ts_smaller(body->count++, TS_MAX_STEPS - 1);
}

ts_word *ts_emit(ts_body *body, const ts_step *step) {
    int64_t index = next_index(body);
    ts_step *added = &body->steps[index];
    *added = *step;
    if (added->result.kind == TS_NOWHERE && !added->result.tee)
        added->result = ts_reg(&body->registers[index]);
    return &body->registers[index];
}

// A step is some 500 bytes, and a butterfly has a hundred. So these write only what will be read.
static void set_register(ts_operand *operand, ts_word *variable) {
    operand->kind = TS_REGISTER;
    operand->reg = variable;
    operand->channel = operand->tee = NULL;
}

static void set_view(ts_operand *operand, const ts_view *view) {
    operand->kind = TS_VIEW;
    operand->word = (ts_word){0};
    operand->channel = operand->tee = NULL;
    operand->view = *view;
}

static ts_step *begin_step(ts_body *body, ts_op op) {
    int64_t index = next_index(body);
    body->steps[index].op = op;
    set_register(&body->steps[index].result, &body->registers[index]);
    return &body->steps[index];
}

static ts_word *emit_load(ts_body *body, const ts_view *view) {
    ts_step *step = begin_step(body, TS_MOVE);
    set_view(&step->operands[0], view);
    return step->result.reg;
}

// `c` is NULL for an operation of two.
static ts_word *emit_arithmetic(ts_body *body, ts_op op, ts_word *a, ts_word *b, ts_word *c) {
    ts_step *step = begin_step(body, op);
    set_register(&step->operands[0], a);
    set_register(&step->operands[1], b);
    if (op >= TS_FMA)
        set_register(&step->operands[2], c);
    return step->result.reg;
}

ts_complex_reg ts_emit_load_parts(ts_body *body, ts_view re, ts_view im) {
    ts_word *real = emit_load(body, &re);
    return (ts_complex_reg){real, emit_load(body, &im)};
}

ts_complex_reg ts_emit_load(ts_body *body, ts_patch patch) {
    return ts_emit_load_parts(body, ts_patch_part(patch, 0), ts_patch_part(patch, 1));
}

void ts_emit_store_parts(ts_body *body, ts_view re, ts_view im, ts_complex_reg value) {
    set_view(&body->steps[value.re - body->registers].result, &re);
    set_view(&body->steps[value.im - body->registers].result, &im);
}

void ts_emit_store(ts_body *body, ts_patch patch, ts_complex_reg value) {
    ts_emit_store_parts(body, ts_patch_part(patch, 0), ts_patch_part(patch, 1), value);
}

ts_complex_reg ts_emit_product(ts_body *body, ts_complex_reg a, ts_complex_reg b) {
    ts_word *re = emit_arithmetic(body, TS_MUL, a.re, b.re, NULL);
    ts_word *im = emit_arithmetic(body, TS_MUL, a.re, b.im, NULL);
    re = emit_arithmetic(body, TS_FMS, a.im, b.im, re);
    im = emit_arithmetic(body, TS_FMA, a.im, b.re, im);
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
        sum.im = emit_arithmetic(body, for_im[turn], a.im, b.re, NULL);
        sum.re = emit_arithmetic(body, for_re[turn], a.re, b.im, NULL);
    } else {
        sum.re = emit_arithmetic(body, for_re[turn], a.re, b.re, NULL);
        sum.im = emit_arithmetic(body, for_im[turn], a.im, b.im, NULL);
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
