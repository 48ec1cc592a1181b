// The discrete Fourier transform along an axis of x, which is taken as [outer, n, inner].
//
// Both mappings decimate in frequency, and sort as they go (Stockham). The inverse is the forward
// transform with real and imaginary parts exchanged on the way in and out, scaled by 1 / n.
//
// The result is also divided by 2 to the power `exponent`. In float32 the last pass does all the
// scaling. A narrow type would overflow before that, so each pass does its share.
#pragma once

#include "models/include/tilesim_complex.h"

enum { FFT_MAX_BITS = 26, FFT_MAX_RADIX = 8, FFT_MAX_PRIME = 7 };

typedef struct {
    int64_t n, batch;
    int64_t outer, inner; // the sizes before the axis and after it, whose product is `batch`
    bool inverse, real, shift;
    ts_buffer *x, *y;
    ts_buffer *window; // or NULL
    ts_number_type type;
    int exponent;

    // All of these follow from the above.
    int64_t points;  // of the complex transform: n, or n / 2 if real samples are packed in pairs
    int64_t padded;  // of the transforms that make it: `points`, or more for Bluestein's method
    int64_t results; // n, or n / 2 + 1 of real samples
    ts_number_type work_type; // of the twiddles, and of the points between passes
    double one; // what stands for 1 in a twiddle: 32768 in int16, which saturates to one less
} Fft;

Fft fft_of(ts_plan *plan);

static inline bool fft_is_packed(const Fft *fft) {
    return fft->points < fft->n;
}

static inline bool fft_is_padded(const Fft *fft) {
    return fft->padded > fft->points;
}

// The logarithm to base 2, rounded down.
static inline int fft_bits(int64_t value) {
    return 63 - __builtin_clzll((uint64_t)value);
}

// The same, rounded up.
static inline int fft_levels(int64_t value) {
    return fft_bits(2 * value - 1);
}

static inline int64_t fft_round_down(int64_t value) {
    return INT64_C(1) << fft_bits(ts_larger(value, 1));
}

// Whether it has no prime factor above FFT_MAX_PRIME, so that butterflies can transform it.
bool fft_is_smooth(int64_t length);
// Of a smooth length above 1.
int64_t fft_least_factor(int64_t length);

// What the passes multiply by, in all, while the product of their radices goes from `done` to
// `end`.
double fft_scale(const Fft *fft, int64_t done, int64_t end);

// Writes the two words of size x exp(-2 pi i power / n), which are exact on the axes.
void fft_root(double *words, double size, int64_t power, int64_t n);

// a exp(-i pi / 4)
ts_complex_reg fft_eighth_turn(ts_body *body, ts_task *task, ts_complex_reg a);

void fft_plan_stream(ts_plan *plan);
void fft_plan_blocked(ts_plan *plan);
// For what the systolic array cannot do, on a machine without DMA.
void fft_plan_lone_tiles(ts_plan *plan);
void fft_check(ts_plan *plan);
