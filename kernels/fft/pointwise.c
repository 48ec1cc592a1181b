// The passes that take one point at a time, or one pair.
#include "kernels/fft/pass.h"

static ts_complex_reg zero(Share *share) {
    ts_word *re = TS_EMIT(&share->body, TS_MOVE, ts_each((ts_word){0}));
    return (ts_complex_reg){re, TS_EMIT(&share->body, TS_MOVE, ts_each((ts_word){0}))};
}

static ts_complex_reg weighed(Share *share, const Operands *operands) {
    ts_complex_reg value = operands->window.buffer
                               ? fft_load_weighted(share, operands->from, operands->window)
                               : fft_load(share, operands->from, 1);
    if (operands->factors.buffer)
        value = fft_twiddled(share, value, operands->factors, 1);
    if (operands->more_factors.buffer)
        value = fft_twiddled(share, value, operands->more_factors, 1);
    return fft_scaled(share, value, operands->scale);
}

void fft_pass_weigh(const Member *member, Block block, const Operands *operands) {
    Share share;
    if (!fft_share_begin(&share, member, block))
        return;
    fft_store(&share, operands->to,
              operands->from.buffer ? weighed(&share, operands) : zero(&share));
    fft_share_run(&share);
}

// a op_re b in the real part, and a op_im b in the imaginary.
static ts_complex_reg combine(ts_body *body, ts_complex_reg a, ts_op op_re, ts_op op_im,
                              ts_complex_reg b) {
    ts_word *re = TS_EMIT(body, op_re, ts_reg(a.re), ts_reg(b.re));
    return (ts_complex_reg){re, TS_EMIT(body, op_im, ts_reg(a.im), ts_reg(b.im))};
}

// With a point a and its mirror image b, the even samples' transform is (a + b*) / 2, and that of
// the odd ones (a - b*) / 2i. One butterfly joins them. Its second output is wanted as a conjugate.
void fft_pass_untangle(const Member *member, Block block, const Operands *operands) {
    Share share;
    if (!fft_share_begin(&share, member, block))
        return;
    ts_body *body = &share.body;
    ts_complex_reg a = fft_load(&share, operands->from, 1);
    ts_complex_reg b = fft_load(&share, operands->mirror_from, 1);
    ts_complex_reg even =
        fft_scaled(&share, combine(body, a, TS_ADD, TS_SUB, b), operands->scale / 2);
    ts_complex_reg odd = fft_twiddled(&share, combine(body, a, TS_SUB, TS_ADD, b),
                                      operands->factors, operands->scale);
    if (operands->to.buffer)
        fft_store(&share, operands->to, combine(body, even, TS_ADD, TS_ADD, odd));
    if (operands->mirror_to.buffer)
        fft_store(&share, operands->mirror_to,
                  combine(body, (ts_complex_reg){even.re, odd.im}, TS_SUB, TS_SUB,
                          (ts_complex_reg){odd.re, even.im}));
    fft_share_run(&share);
}
