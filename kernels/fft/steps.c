#include "kernels/fft/steps.h"

#include "kernels/fft/host_transform.h"

#include <math.h>

static Step *add(Steps *steps, const Fft *fft, StepKind kind, Factors factors, int64_t reads,
                 int64_t writes) {
    Step *step = &steps->steps[steps->count++];
    *step = (Step){kind, factors, reads, writes, .is_inverse = fft->inverse, .scale = 1};
    return step;
}

// As 2 j k = j^2 + k^2 - (k - j)^2, the transform is a convolution with a chirp.
static void add_bluestein(Steps *steps, const Fft *fft) {
    int64_t padded = fft->padded, kept = ts_smaller(fft->points, fft->results);
    add(steps, fft, WEIGH, CHIRP, fft->points, padded);
    add(steps, fft, TRANSFORM, TWIDDLES, padded, padded);
    add(steps, fft, WEIGH, CHIRP_SPECTRUM, padded, padded);
    add(steps, fft, TRANSFORM, TWIDDLES, padded, padded)->is_inverse = !fft->inverse;
    add(steps, fft, WEIGH, CHIRP, kept, kept)->scale = fft_scale(fft, 1, fft->points);
}

Steps fft_steps_of(const Fft *fft) {
    Steps steps = {0};
    if (fft_is_padded(fft))
        add_bluestein(&steps, fft);
    else
        add(&steps, fft, TRANSFORM, TWIDDLES, fft->points, fft->points);
    if (fft_is_packed(fft))
        add(&steps, fft, UNTANGLE, HALF_TURN, fft->points, fft->results)->scale =
            fft_scale(fft, fft->points, fft->n);
    else if (steps.steps[steps.count - 1].writes > fft->results)
        add(&steps, fft, WEIGH, NO_FACTORS, fft->results, fft->results);
    steps.steps[steps.count - 1].rotation = fft->shift ? fft->results / 2 : 0;
    return steps;
}

Step fft_packing_step(const Fft *fft) {
    return (Step){WEIGH, NO_FACTORS, fft->points, fft->points, .scale = 1};
}

// exp(-i pi j^2 / points)
static int64_t write_chirp(const Fft *fft, double *words) {
    for (int64_t j = 0; j < fft->points; j++)
        fft_root(&words[2 * j], 1, j * j, 2 * fft->points);
    return fft->points;
}

// Of its conjugate, on both sides of 0. It has the scale of the inverse transform in it.
static int64_t write_chirp_spectrum(ts_plan *plan, const Fft *fft, double *words) {
    int64_t length = fft->padded;
    double complex *chirp = ts_host_memory(plan, length, sizeof *chirp);
    write_chirp(fft, words);
    for (int64_t j = 0; j < fft->points; j++)
        chirp[j] = chirp[(length - j) % length] =
            complex_of(words[2 * j], -words[2 * j + 1]) / (double)length;
    fft_host_transform(fft_host_transform_new(plan, length), (double complex *)words, chirp);
    return length;
}

// -i exp(-2 pi i k / n) / 2, up to the middle.
static int64_t write_half_turn(const Fft *fft, double *words) {
    int64_t count = fft->points / 2 + 1;
    for (int64_t k = 0; k < count; k++)
        fft_root(&words[2 * k], fft->one / 2, 4 * k + fft->n, 4 * fft->n);
    return count;
}

int64_t fft_write_factors(ts_plan *plan, const Fft *fft, Factors factors, double *words) {
    switch (factors) {
    case CHIRP:
        return write_chirp(fft, words);
    case CHIRP_SPECTRUM:
        return write_chirp_spectrum(plan, fft, words);
    case HALF_TURN:
        return write_half_turn(fft, words);
    default:
        return 0;
    }
}

// The first point is its own mirror image, and gives the first result and the last. So is one in
// the middle, which gives only one. A rotation exchanges the lower results with the upper.
static void runs_of_untangling(const Step *step, Run runs[FFT_MAX_RUNS]) {
    int64_t points = step->reads, pairs = step->writes / 2;
    int64_t first = step->rotation, last = step->rotation ? pairs - 1 : points;
    runs[0] = (Run){1, 0, first, 0, last};
    runs[1] = (Run){pairs - 1, 1, first + 1, points - 1, last - 1};
    runs[2] = (Run){step->writes % 2, pairs, first + pairs, pairs, NOWHERE};
}

void fft_runs_of(const Step *step, Run runs[FFT_MAX_RUNS]) {
    if (step->kind == UNTANGLE) {
        runs_of_untangling(step, runs);
        return;
    }
    int64_t before_wrap = step->reads - step->rotation;
    runs[0] = (Run){before_wrap, 0, step->rotation, NOWHERE, NOWHERE};
    runs[1] = (Run){step->rotation, before_wrap, 0, NOWHERE, NOWHERE};
    runs[2] = (Run){step->writes - step->reads, NOWHERE, step->reads, NOWHERE, NOWHERE};
}
