// The discrete Fourier transform of each row of x, whose length is a power of two.
//
// Both mappings decimate in frequency, and sort as they go (Stockham). The inverse is the forward
// transform with real and imaginary parts exchanged on the way in and out, scaled by 1 / n.
#pragma once

#include "models/include/tilesim_complex.h"

enum { FFT_MAX_BITS = 26, FFT_MAX_RADIX = 8 };

typedef struct {
    int64_t n, batch;
    bool inverse;
    ts_buffer *x, *y;
} Fft;

static inline Fft fft_of(ts_plan *plan) {
    return (Fft){ts_integer(plan, "problem.n"), ts_integer(plan, "problem.batch"),
                 ts_integer(plan, "problem.inverse"), ts_tensor_buffer(plan, "x"),
                 ts_tensor_buffer(plan, "y")};
}

// The logarithm to base 2, rounded down.
static inline int fft_bits(int64_t value) {
    return 63 - __builtin_clzll((uint64_t)value);
}

static inline int64_t fft_round_down(int64_t value) {
    return INT64_C(1) << fft_bits(ts_larger(value, 1));
}

// Writes the two words of exp(-2 pi i power / n), which are exact on the axes.
void fft_root(float *words, int64_t power, int64_t n);

// a exp(-i pi / 4)
ts_complex_reg fft_eighth_turn(ts_body *body, ts_task *task, ts_complex_reg a);

void fft_plan_stream(ts_plan *plan);
void fft_plan_blocked(ts_plan *plan);
