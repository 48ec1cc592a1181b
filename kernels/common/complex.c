// Complex numbers one at a time.
#include "models/include/tilesim_complex.h"

// With its conjugate taken in fact.
static ts_complex plain(ts_task *task, ts_complex z) {
    return (ts_complex){z.re, z.is_conjugate ? ts_neg(task, z.im) : z.im, false};
}

static ts_word add_product(ts_task *task, ts_word sum, ts_word a, ts_word b, bool is_negative) {
    return is_negative ? ts_fms(task, a, b, sum) : ts_fma(task, a, b, sum);
}

// A result is conjugate where its first term is, so that no sign costs an operation.
static ts_complex sum_of(ts_task *task, ts_complex a, ts_complex b, bool subtracts) {
    bool subtracts_im = subtracts != (a.is_conjugate != b.is_conjugate);
    a.re = subtracts ? ts_sub(task, a.re, b.re) : ts_add(task, a.re, b.re);
    a.im = subtracts_im ? ts_sub(task, a.im, b.im) : ts_add(task, a.im, b.im);
    return a;
}

ts_complex ts_complex_add(ts_task *task, ts_complex a, ts_complex b) {
    return sum_of(task, a, b, false);
}

ts_complex ts_complex_sub(ts_task *task, ts_complex a, ts_complex b) {
    return sum_of(task, a, b, true);
}

ts_complex ts_complex_mul(ts_task *task, ts_complex a, ts_complex b) {
    bool signs_differ = a.is_conjugate != b.is_conjugate;
    ts_word re = ts_mul(task, a.re, b.re);
    ts_word im = ts_mul(task, a.im, b.re);
    re = add_product(task, re, a.im, b.im, !signs_differ);
    im = add_product(task, im, a.re, b.im, signs_differ);
    return (ts_complex){re, im, a.is_conjugate};
}

static ts_complex accumulate(ts_task *task, ts_complex a, ts_complex b, ts_complex sum,
                             bool subtracts) {
    bool subtracts_im = subtracts != sum.is_conjugate;
    sum.re = add_product(task, sum.re, a.re, b.re, subtracts);
    sum.im = add_product(task, sum.im, a.im, b.re, subtracts_im != a.is_conjugate);
    sum.re = add_product(task, sum.re, a.im, b.im, subtracts != (a.is_conjugate == b.is_conjugate));
    sum.im = add_product(task, sum.im, a.re, b.im, subtracts_im != b.is_conjugate);
    return sum;
}

ts_complex ts_complex_fma(ts_task *task, ts_complex a, ts_complex b, ts_complex c) {
    return accumulate(task, a, b, c, false);
}

ts_complex ts_complex_fms(ts_task *task, ts_complex a, ts_complex b, ts_complex c) {
    return accumulate(task, a, b, c, true);
}

ts_word ts_complex_power(ts_task *task, ts_complex z) {
    return ts_fma(task, z.im, z.im, ts_mul(task, z.re, z.re));
}

ts_complex ts_complex_load(ts_task *task, ts_buffer *buffer, int64_t offset) {
    ts_word re = ts_load(task, buffer, offset);
    return (ts_complex){re, ts_load(task, buffer, offset + 1), false};
}

void ts_complex_store(ts_task *task, ts_buffer *buffer, int64_t offset, ts_complex z) {
    z = plain(task, z);
    ts_store(task, buffer, offset, z.re);
    ts_store(task, buffer, offset + 1, z.im);
}
