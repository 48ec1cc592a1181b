#include "kernels/fft/fft.h"

#include <inttypes.h>
#include <math.h>

static void validate(ts_plan *plan) {
    ts_doubt_short_rows(plan, "x", 2);
    int64_t n = ts_integer(plan, "problem.n"), below = fft_round_down(n);
    if (n != below)
        ts_refuse(plan, "problem.n",
                  "an FFT's length must be a power of two, but n is %" PRId64
                  " (the nearest are %" PRId64 " and %" PRId64 ")",
                  n, below, 2 * below);
}

static int64_t useful_operations(ts_plan *plan) {
    Fft fft = fft_of(plan);
    return 5 * fft.n * fft_bits(fft.n) * fft.batch;
}

// Four of an odd output's weights are 1, -i, -1 and i, which each take only half of their input.
static int64_t w(ts_plan *plan) {
    int64_t n = fft_of(plan).n;
    return n < 4 ? n : 2 * n - 4;
}

// The reference shares nothing with the mappings: it decimates in time, in double precision.
// `roots` holds the first half of the roots of unity of each order, from pair order / 2 on.
static void transform(double *y, const float *x, int64_t stride, int64_t n, const double *roots) {
    int64_t half = n / 2;
    double *odd = y + n;
    if (n <= 2) {
        for (int part = 0; part < 2; part++) {
            double second = half ? x[stride + part] : 0;
            y[2 * half + part] = x[part] - second;
            y[part] = x[part] + second;
        }
        return;
    }
    transform(y, x, 2 * stride, half, roots);
    transform(odd, x + stride, 2 * stride, half, roots);
    for (int64_t i = 0; i < n; i += 2) {
        double re = odd[i] * roots[n + i] - odd[i + 1] * roots[n + i + 1];
        double im = odd[i] * roots[n + i + 1] + odd[i + 1] * roots[n + i];
        odd[i] = y[i] - re;
        odd[i + 1] = y[i + 1] - im;
        y[i] += re;
        y[i + 1] += im;
    }
}

static void check(ts_plan *plan) {
    Fft fft = fft_of(plan);
    int64_t words = 2 * fft.n;
    double *roots = ts_host_memory(plan, words, sizeof *roots);
    double *expected = ts_host_memory(plan, words, sizeof *expected);
    for (int64_t order = 4; order <= fft.n; order *= 2)
        for (int64_t i = 0; i < order; i += 2)
            sincos((fft.inverse ? M_PI : -M_PI) * (double)i / (double)order, &roots[order + i + 1],
                   &roots[order + i]);
    const float *x = ts_tensor_values(plan, "x"), *y = ts_tensor_values(plan, "y");
    double scale = fft.inverse ? 1 / (double)fft.n : 1, underflow = ts_rounding(fft.n, 0);
    // No value on the way is larger than the largest result, and each level rounds a few times.
    double rounding = ts_rounding(INT64_C(4) * fft_bits(fft.n) + 1, 1);
    for (int64_t row = 0; row < fft.batch; row++) {
        transform(expected, x + row * words, 2, fft.n, roots);
        double largest = 0;
        for (int64_t i = 0; i < words; i++) {
            double size = fabs(expected[i] *= scale);
            largest = size > largest ? size : largest;
        }
        ts_expect_words(plan, y + row * words, expected, words, rounding * largest + underflow);
    }
}

const ts_kernel fft_kernel = {
    .name = "fft",
    .summary = "Fast Fourier transform of each row of x",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Points of each transform: a power of two", .preset = "1024",
             .minimum = 1, .maximum = 1 << FFT_MAX_BITS},
            {"batch", TS_INTEGER, "Transforms", .preset = "1", .minimum = 1},
            {"inverse", TS_BOOLEAN, "The inverse transform, scaled by 1 / n", .preset = "false"},
            {0},
        },
    .mapping =
        (const ts_parameter[]){
            {"radix", TS_CHOICE, "Points of a butterfly", .choices = "2, 4, 8"},
            {"r", TS_INTEGER,
             "Edge of the compute array; only radix 2 can be spread over another, and loses by it",
             .follows = "radix", .style = "stream", .minimum = 1, .maximum = 64},
            {"group", TS_INTEGER,
             "Transforms that pass each stage together, and share its twiddles", .style = "stream",
             .minimum = 1},
            {"chunk", TS_INTEGER,
             "Points that a cluster works on at once; a longer transform takes several trips "
             "through DDR",
             .style = "blocked", .minimum = 2, .maximum = 1 << FFT_MAX_BITS},
            {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
             .style = "blocked", .minimum = 1, .maximum = 2},
            {0},
        },
    .inputs =
        (const ts_tensor[]){{"x", "batch..., n", TS_COMPLEX, .help = "A signal in each row"}, {0}},
    .outputs = (const ts_tensor[]){{"y", "batch..., n", TS_COMPLEX,
                                    .help = "Its transform, as numpy.fft.fft or ifft gives it"},
                                   {0}},
    .validate = validate,
    .stream = fft_plan_stream,
    .blocked = fft_plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
};
