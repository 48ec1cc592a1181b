// The scales and the roots of unity, which both mappings use.
#include "kernels/fft/fft.h"

#include <math.h>

// What the points have been multiplied by, once the product of the passes' radices is `done`.
static double scale_after(const Fft *fft, int64_t done) {
    if (done == fft->n)
        return ldexp(fft->inverse ? 1 / (double)fft->n : 1, -fft->exponent);
    if (done == 1 || fft->type == TS_FLOAT32 || fft_is_padded(fft))
        return 1;
    int levels = fft_levels(fft->n), all = fft->exponent + (fft->inverse ? levels : 0);
    int halvings = (int)ts_divide_up((int64_t)all * fft_levels(done), levels);
    // A twiddle can turn a point so that one part grows by the root of 2. So integers keep a bit
    // spare until the last pass.
    return ldexp(1, -halvings - ts_is_integer(fft->type));
}

double fft_scale(const Fft *fft, int64_t done, int64_t end) {
    return scale_after(fft, end) / scale_after(fft, done);
}

void fft_root(double *words, double size, int64_t power, int64_t n) {
    int64_t quarters = 4 * (power % n) / n;
    double angle = M_PI_2 * (double)(4 * power % n) / (double)n;
    double cosine = size * cos(angle), sine = size * sin(angle);
    const double turned[] = {cosine, -sine, -cosine, sine, cosine};
    words[0] = turned[quarters];
    words[1] = turned[quarters + 1];
}

ts_complex_reg fft_eighth_turn(ts_body *body, ts_task *task, ts_complex_reg a) {
    return ts_emit_scaled(body, ts_emit_turned_sum(body, a, a, 1), ts_constant(task, M_SQRT1_2));
}
