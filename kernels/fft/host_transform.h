// The forward transform of any length, on the host and in double precision. It is the reference,
// and makes the table that Bluestein's method needs.
#pragma once

#include "kernels/fft/fft.h"

#include <complex.h>

// Not every compiler has CMPLX.
static inline double complex complex_of(double re, double im) {
    return __builtin_complex(re, im);
}

typedef struct HostTransform HostTransform;

const HostTransform *fft_host_transform_new(ts_plan *plan, int64_t n);
// The two must not overlap.
void fft_host_transform(const HostTransform *transform, double complex *y, const double complex *x);
