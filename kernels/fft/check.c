// How far each type's transform may be from the reference.
#include "kernels/fft/host_transform.h"

#include <cblas.h>
#include <inttypes.h>
#include <math.h>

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
    int64_t levels = fft_is_padded(fft) ? 2 * fft_levels(fft->padded) : fft_levels(fft->n);
    return (Bounds){.peak = {ts_rounding(4 * levels + 1, 1), underflow}};
}

// Each level may lose a step of the type, which the later ones magnify: at worst all in one result,
// but over a row only as they magnify any noise. So it is the row's bound that shows a lost term.
static Bounds bounds_of_narrow_type(const Fft *fft) {
    int levels = fft_levels(fft->n);
    bool is_integer = ts_is_integer(fft->type);
    double step = is_integer ? 1 : fft->type == TS_FLOAT16 ? 0x1p-24 : 0x1p-133;
    double roundoff = is_integer ? 1 / (ts_largest(fft->type) + 1) : ts_roundoff(fft->type);
    // A twiddle of 1 is a little less in fixed point, so those errors have one sign.
    Bounds bounds = {
        .peak.share = 3 * (levels + 1) * roundoff,
        .rms.share = (is_integer ? levels + 1 : 1.5 * sqrt(levels + 1)) * roundoff,
    };
    // Points that a window has weighted may be rounded too. Bluestein's method rounds only at the
    // end.
    int first = fft_is_padded(fft) ? levels : !fft->window && levels > 0;
    for (int level = first; level <= levels; level++) {
        int64_t done = ts_smaller(INT64_C(1) << level, fft->n);
        double later_terms = (double)fft->n / (double)done, scale = fft_scale(fft, done, fft->n);
        bounds.peak.floor += M_SQRT2 * step * later_terms * scale;
        bounds.rms.floor += step * sqrt(later_terms) * scale;
    }
    return bounds;
}

// The index of a transform's number `word`, in a tensor of that length along the axis.
static int64_t index_of(const Fft *fft, int64_t length, int64_t parts, int64_t row, int64_t word) {
    if (fft->inner == 1)
        return row * length * parts + word;
    int64_t point = row / fft->inner * length + word / parts;
    return (point * fft->inner + row % fft->inner) * parts + word % parts;
}

static void read_points(ts_plan *plan, const Fft *fft, int64_t row, double complex *x) {
    int64_t parts = fft->real ? 1 : 2;
    if (fft->inner == 1 && !fft->real) {
        ts_read_numbers(plan, fft->x, 2 * row * fft->n, 2 * fft->n, (double *)x);
        return;
    }
    for (int64_t i = 0; i < fft->n; i++) {
        double point[2] = {0};
        ts_read_numbers(plan, fft->x, index_of(fft, fft->n, parts, row, i * parts), parts, point);
        x[i] = complex_of(point[0], point[1]);
    }
}

// Weighted by the window. The inverse is the conjugate of the transform of the conjugate.
static void read_signal(ts_plan *plan, const Fft *fft, int64_t row, double complex *x) {
    read_points(plan, fft, row, x);
    for (int64_t i = 0; fft->inverse && i < fft->n; i++)
        x[i] = conj(x[i]);
    for (int64_t i = 0; fft->window && i < fft->n; i++)
        x[i] *= ts_number_at(plan, fft->window, i);
}

// The words that y should have.
static void arrange(const Fft *fft, double *expected, const double complex *spectrum) {
    double scale = ldexp(fft->inverse ? 1 / (double)fft->n : 1, -fft->exponent);
    int64_t place = fft->shift ? fft->results / 2 : 0;
    for (int64_t k = 0; k < fft->results; k++) {
        expected[2 * place] = scale * creal(spectrum[k]);
        expected[2 * place + 1] = (fft->inverse ? -scale : scale) * cimag(spectrum[k]);
        place = place + 1 < fft->results ? place + 1 : 0;
    }
}

static void check_each(ts_plan *plan, const Fft *fft, int64_t row, const double *expected,
                       Bound bound) {
    int64_t words = 2 * fft->results;
    double largest = fabs(expected[cblas_idamax((int)words, expected, 1)]);
    double tolerance = bound.share * largest + bound.floor;
    if (fft->type == TS_FLOAT32 && fft->inner == 1) {
        ts_expect_words(plan, ts_tensor_values(plan, "y") + row * words, expected, words,
                        tolerance);
        return;
    }
    for (int64_t i = 0; i < words; i++)
        ts_expect_stored(plan, fft->y, index_of(fft, fft->results, 2, row, i), expected[i],
                         tolerance);
}

static void check_rms(ts_plan *plan, const Fft *fft, int64_t row, const double *expected,
                      Bound bound) {
    int64_t words = 2 * fft->results;
    double largest = ts_largest(fft->type), signal = 0, noise = 0;
    for (int64_t i = 0; i < words; i++) {
        double saturated = fmax(fmin(expected[i], largest), -largest - ts_is_integer(fft->type));
        double stored = ts_number_at(plan, fft->y, index_of(fft, fft->results, 2, row, i));
        signal += expected[i] * expected[i];
        noise += (stored - saturated) * (stored - saturated);
    }
    ts_expect_named(plan, sqrt(noise / (double)words), 0,
                    bound.share * sqrt(signal / (double)words) + bound.floor,
                    "the RMS error of %s %" PRId64, fft->inner == 1 ? "row" : "transform", row);
}

void fft_check(ts_plan *plan) {
    Fft fft = fft_of(plan);
    const HostTransform *reference = fft_host_transform_new(plan, fft.n);
    double complex *x = ts_host_memory(plan, fft.n, sizeof *x);
    double complex *spectrum = ts_host_memory(plan, fft.n, sizeof *spectrum);
    double *expected = (double *)x; // the signal is not needed by then
    Bounds bounds = fft.type == TS_FLOAT32 ? bounds_of_float32(&fft) : bounds_of_narrow_type(&fft);
    for (int64_t row = 0; row < fft.batch; row++) {
        read_signal(plan, &fft, row, x);
        fft_host_transform(reference, spectrum, x);
        arrange(&fft, expected, spectrum);
        check_each(plan, &fft, row, expected, bounds.peak);
        if (fft.type != TS_FLOAT32)
            check_rms(plan, &fft, row, expected, bounds.rms);
    }
}
