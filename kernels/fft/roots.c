// The roots of unity, which both mappings use.
#include "kernels/fft/fft.h"

#include <math.h>

void fft_root(float *words, int64_t power, int64_t n) {
    int64_t quarters = 4 * (power % n) / n;
    double angle = M_PI_2 * (double)(4 * power % n) / (double)n;
    float cosine = (float)cos(angle), sine = (float)sin(angle);
    const float turned[] = {cosine, -sine, -cosine, sine, cosine};
    words[0] = turned[quarters];
    words[1] = turned[quarters + 1];
}

ts_complex_reg fft_eighth_turn(ts_body *body, ts_task *task, ts_complex_reg a) {
    return ts_emit_scaled(body, ts_emit_turned_sum(body, a, a, 1),
                          ts_constant(task, (float)M_SQRT1_2));
}
