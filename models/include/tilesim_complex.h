// Complex arithmetic, made of the real operations of tilesim.h and costing what they cost.
#ifndef TILESIM_COMPLEX_H
#define TILESIM_COMPLEX_H

#include "tilesim_strips.h"

// ---- One number at a time ----

// {0} is zero.
typedef struct {
    ts_word re, im;
    bool is_conjugate; // the number is re - i im
} ts_complex;

// It is free: the operation that uses it changes a sign.
static inline ts_complex ts_conjugate(ts_complex z) {
    z.is_conjugate = !z.is_conjugate;
    return z;
}

ts_complex ts_complex_add(ts_task *task, ts_complex a, ts_complex b);
ts_complex ts_complex_sub(ts_task *task, ts_complex a, ts_complex b);
ts_complex ts_complex_mul(ts_task *task, ts_complex a, ts_complex b);
ts_complex ts_complex_fma(ts_task *task, ts_complex a, ts_complex b, ts_complex c); // c + a b
ts_complex ts_complex_fms(ts_task *task, ts_complex a, ts_complex b, ts_complex c); // c - a b
ts_word ts_complex_power(ts_task *task, ts_complex z); // the square of its magnitude

// The offset is that of the real part.
ts_complex ts_complex_load(ts_task *task, ts_buffer *buffer, int64_t offset);
void ts_complex_store(ts_task *task, ts_buffer *buffer, int64_t offset, ts_complex z);

// ---- In a stream ----

// The steps of a stream as they are put together, with a fresh register for each result:
//
//     ts_body body;
//     body.count = 0;
//     ts_complex_reg x = ts_emit_load(&body, x_patch), w = ts_emit_load(&body, w_patch);
//     ts_emit_store(&body, y_patch, ts_emit_product(&body, x, w));
//     ts_body_run(task, &body, elements);
typedef struct {
    int count; // nothing else needs a value to start with
    ts_word registers[TS_MAX_STEPS];
    ts_step steps[TS_MAX_STEPS];
} ts_body;

// Returns the register of the step's result, unless the step names another place for it.
ts_word *ts_emit(ts_body *body, const ts_step *step);
// TS_EMIT(body, TS_ADD, ts_reg(a), ts_reg(b))
#define TS_EMIT(body, op, ...) ts_emit(body, &TS_STEP(op, ts_to(NULL), __VA_ARGS__))

// The step that computes `value`, which no step reads, puts it there instead.
static inline void ts_redirect(ts_body *body, const ts_word *value, ts_operand result) {
    body->steps[value - body->registers].result = result;
}

static inline void ts_body_run(ts_task *task, const ts_body *body, int64_t count) {
    ts_stream(task, count, body->steps, body->count);
}

typedef struct {
    ts_word *re, *im;
} ts_complex_reg;

// Each element of the stream takes the next of the views or the patch.
ts_complex_reg ts_emit_load_parts(ts_body *body, ts_view re, ts_view im);
ts_complex_reg ts_emit_load(ts_body *body, ts_patch patch);
// These redirect the steps that compute the value, so no later step may read it.
void ts_emit_store_parts(ts_body *body, ts_view re, ts_view im, ts_complex_reg value);
void ts_emit_store(ts_body *body, ts_patch patch, ts_complex_reg value);

ts_complex_reg ts_emit_product(ts_body *body, ts_complex_reg a, ts_complex_reg b);
ts_complex_reg ts_emit_scaled(ts_body *body, ts_complex_reg a, ts_word factor);
// a + b (-i)^quarters, for which nothing needs multiplying: 0 adds, and 2 subtracts. It reads b's
// real part first.
ts_complex_reg ts_emit_turned_sum(ts_body *body, ts_complex_reg a, ts_complex_reg b,
                                  int64_t quarters);

// ---- In a block multiply ----

// As the right factor of ts_block_multiply, a complex number is two rows: (re, im) and (-im, re).
// This writes a matrix in that form, at 4 words an element, and returns it. A real matrix is
// returned as it is. The left factor and the result are then plain ts_patch_views.
ts_view ts_real_form(ts_task *task, ts_patch matrix, ts_buffer *room);

#endif
