// The discrete Fourier transform of each row of x, whose length is a power of two.
//
// Both mappings decimate in frequency, and sort as they go (Stockham). The inverse is the forward
// transform with real and imaginary parts exchanged on the way in and out, scaled by 1 / n.
//
// The result is also divided by 2 to the power `exponent`. In float32 the last pass does all the
// scaling. A narrow type would overflow before that, so each pass does its share.
#pragma once

#include "models/include/tilesim_complex.h"

enum { FFT_MAX_BITS = 26, FFT_MAX_RADIX = 8 };

typedef struct {
    int64_t n, batch;
    bool inverse;
    ts_buffer *x, *y;
    ts_number_type type; // of the points and the twiddles
    int exponent;
    double one; // what stands for 1 in a twiddle: 32768 in int16, which saturates to one less
} Fft;

static inline Fft fft_of(ts_plan *plan) {
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Fft){
        .n = ts_integer(plan, "problem.n"),
        .batch = ts_integer(plan, "problem.batch"),
        .inverse = ts_integer(plan, "problem.inverse"),
        .x = ts_tensor_buffer(plan, "x"),
        .y = ts_tensor_buffer(plan, "y"),
        .type = type,
        .exponent = (int)ts_integer(plan, "problem.exponent"),
        .one = ts_is_integer(type) ? ts_largest(type) + 1 : 1,
    };
}

// The logarithm to base 2, rounded down.
static inline int fft_bits(int64_t value) {
    return 63 - __builtin_clzll((uint64_t)value);
}

static inline int64_t fft_round_down(int64_t value) {
    return INT64_C(1) << fft_bits(ts_larger(value, 1));
}

// What the passes multiply by, in all, while the product of their radices goes from `done` to
// `end`.
double fft_scale(const Fft *fft, int64_t done, int64_t end);

// Writes the two words of size x exp(-2 pi i power / n), which are exact on the axes.
void fft_root(double *words, double size, int64_t power, int64_t n);

// a exp(-i pi / 4)
ts_complex_reg fft_eighth_turn(ts_body *body, ts_task *task, ts_complex_reg a);

void fft_plan_stream(ts_plan *plan);
void fft_plan_blocked(ts_plan *plan);
void fft_offer_fusion(ts_plan *plan, int64_t radix, ts_buffer *twiddles);
void fft_check(ts_plan *plan);
