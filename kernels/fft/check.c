// The reference, and how far each type's transform may be from it.
#include "kernels/fft/fft.h"

#include <inttypes.h>
#include <math.h>

// The reference shares nothing with the mappings: it decimates in time, in double precision.
// `roots` holds the first half of the roots of unity of each order, from pair order / 2 on.
static void transform(double *y, const double *x, int64_t stride, int64_t n, const double *roots) {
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

// An error is allowed a share of the result's size, and so much besides.
typedef struct {
    double share, floor;
} Bound;

typedef struct {
    Bound peak, rms; // of one number, and of a whole row
} Bounds;

// No value on the way is larger than the largest result, and each level rounds a few times.
static Bounds bounds_of_float32(const Fft *fft) {
    double underflow = ts_rounding(fft->n, 0);
    return (Bounds){.peak = {ts_rounding(INT64_C(4) * fft_bits(fft->n) + 1, 1), underflow}};
}

// Each level may lose a step of the type, which the later ones magnify: at worst all in one result,
// but over a row only as they magnify any noise. So it is the row's bound that shows a lost term.
static Bounds bounds_of_narrow_type(const Fft *fft) {
    int levels = fft_bits(fft->n);
    bool is_integer = ts_is_integer(fft->type);
    double step = is_integer ? 1 : fft->type == TS_FLOAT16 ? 0x1p-24 : 0x1p-133;
    double roundoff = is_integer ? 1 / fft->one : ts_roundoff(fft->type);
    // A twiddle of 1 is a little less in fixed point, so those errors have one sign.
    Bounds bounds = {
        .peak.share = 3 * (levels + 1) * roundoff,
        .rms.share = (is_integer ? levels + 1 : 1.5 * sqrt(levels + 1)) * roundoff,
    };
    for (int64_t done = ts_smaller(2, fft->n); done <= fft->n; done *= 2) {
        double later_terms = (double)fft->n / (double)done, scale = fft_scale(fft, done, fft->n);
        bounds.peak.floor += M_SQRT2 * step * later_terms * scale;
        bounds.rms.floor += step * sqrt(later_terms) * scale;
    }
    return bounds;
}

static void check_rms(ts_plan *plan, const Fft *fft, int64_t row, const double *expected,
                      Bound bound) {
    int64_t words = 2 * fft->n;
    double largest = ts_largest(fft->type), signal = 0, noise = 0;
    for (int64_t i = 0; i < words; i++) {
        double saturated = fmax(fmin(expected[i], largest), -largest - ts_is_integer(fft->type));
        double error = ts_number_at(plan, fft->y, row * words + i) - saturated;
        signal += expected[i] * expected[i];
        noise += error * error;
    }
    ts_expect_named(plan, sqrt(noise / (double)words), 0,
                    bound.share * sqrt(signal / (double)words) + bound.floor,
                    "the RMS error of row %" PRId64, row);
}

void fft_check(ts_plan *plan) {
    Fft fft = fft_of(plan);
    int64_t words = 2 * fft.n;
    double *roots = ts_host_memory(plan, words, sizeof *roots);
    double *x = ts_host_memory(plan, words, sizeof *x);
    double *expected = ts_host_memory(plan, words, sizeof *expected);
    for (int64_t order = 4; order <= fft.n; order *= 2)
        for (int64_t i = 0; i < order; i += 2)
            sincos((fft.inverse ? M_PI : -M_PI) * (double)i / (double)order, &roots[order + i + 1],
                   &roots[order + i]);
    double scale = ldexp(fft.inverse ? 1 / (double)fft.n : 1, -fft.exponent);
    Bounds bounds = fft.type == TS_FLOAT32 ? bounds_of_float32(&fft) : bounds_of_narrow_type(&fft);
    for (int64_t row = 0; row < fft.batch; row++) {
        ts_read_numbers(plan, fft.x, row * words, words, x);
        transform(expected, x, 2, fft.n, roots);
        double largest = 0;
        for (int64_t i = 0; i < words; i++) {
            double size = fabs(expected[i] *= scale);
            largest = size > largest ? size : largest;
        }
        double tolerance = bounds.peak.share * largest + bounds.peak.floor;
        for (int64_t i = 0; i < words; i++)
            ts_expect_stored(plan, fft.y, row * words + i, expected[i], tolerance);
        if (fft.type != TS_FLOAT32)
            check_rms(plan, &fft, row, expected, bounds.rms);
    }
}
