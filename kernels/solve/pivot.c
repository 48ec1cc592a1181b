#include "kernels/solve/pivot.h"

void pivot_emit_inverse(ts_task *task, ts_body *body, ts_complex_reg d, const ts_operand *results) {
    ts_operand one = ts_each(ts_constant(task, 1));
    ts_word *divisor = d.re;
    if (d.im) {
        ts_word *size_re = TS_EMIT(body, TS_ABS, ts_reg(d.re));
        ts_word *size_im = TS_EMIT(body, TS_ABS, ts_reg(d.im));
        ts_word *size = TS_EMIT(body, TS_MAX, ts_reg(size_re), ts_reg(size_im));
        ts_word *scale = TS_EMIT(body, TS_DIV, one, ts_reg(size));
        ts_word *u_re = TS_EMIT(body, TS_MUL, ts_reg(d.re), ts_reg(scale));
        ts_word *u_im = TS_EMIT(body, TS_MUL, ts_reg(d.im), ts_reg(scale));
        ts_emit(body, &TS_STEP(TS_MOVE, results[PIVOT_U_RE], ts_reg(u_re)));
        ts_emit(body, &TS_STEP(TS_MOVE, results[PIVOT_U_IM], ts_reg(u_im)));
        divisor = TS_EMIT(body, TS_MUL, ts_reg(d.re), ts_reg(u_re));
        divisor = TS_EMIT(body, TS_FMA, ts_reg(d.im), ts_reg(u_im), ts_reg(divisor));
    }
    ts_emit(body, &TS_STEP(TS_DIV, results[PIVOT_RECIPROCAL], one, ts_reg(divisor)));
}

ts_complex_reg pivot_emit_quotient(ts_body *body, ts_complex_reg r, const ts_word *pivot,
                                   bool conjugates) {
    if (!r.im)
        return (ts_complex_reg){
            .re = TS_EMIT(body, TS_MUL, ts_reg(r.re), ts_each(pivot[PIVOT_RECIPROCAL]))};
    ts_operand u_re = ts_each(pivot[PIVOT_U_RE]), u_im = ts_each(pivot[PIVOT_U_IM]);
    ts_word *re = TS_EMIT(body, TS_MUL, ts_reg(r.re), u_re);
    ts_word *im = TS_EMIT(body, TS_MUL, ts_reg(r.im), u_re);
    re = TS_EMIT(body, conjugates ? TS_FMS : TS_FMA, ts_reg(r.im), u_im, ts_reg(re));
    im = TS_EMIT(body, conjugates ? TS_FMA : TS_FMS, ts_reg(r.re), u_im, ts_reg(im));
    return ts_emit_scaled(body, (ts_complex_reg){re, im}, pivot[PIVOT_RECIPROCAL]);
}
