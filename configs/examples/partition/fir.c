// A complex FIR filter. A tone must come out as the same tone, times the filter's response.
#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 1024, TAPS = 32, INPUTS = SAMPLES + TAPS };

float x_re[INPUTS], x_im[INPUTS], h_re[TAPS], h_im[TAPS];

static void filter(float *y_re, float *y_im) {
    for (int n = 0; n < SAMPLES; n++) {
        float re = 0, im = 0;
        for (int k = 0; k < TAPS; k++) {
            re += h_re[k] * x_re[n + TAPS - k] - h_im[k] * x_im[n + TAPS - k];
            im += h_re[k] * x_im[n + TAPS - k] + h_im[k] * x_re[n + TAPS - k];
        }
        y_re[n] = re;
        y_im[n] = im;
    }
}

int main(void) {
    const float frequency = 0.25F;
    float *y_re = malloc(SAMPLES * sizeof *y_re);
    float *y_im = malloc(SAMPLES * sizeof *y_im);
    for (int n = 0; n < INPUTS; n++) {
        x_re[n] = cosf(frequency * (float)n);
        x_im[n] = sinf(frequency * (float)n);
    }
    // Matched to the tone, so the response is the sum of the weights 1 to TAPS, over TAPS.
    for (int k = 0; k < TAPS; k++) {
        h_re[k] = x_re[k] * (float)(k + 1) / TAPS;
        h_im[k] = x_im[k] * (float)(k + 1) / TAPS;
    }
    filter(y_re, y_im);
    const float gain = (TAPS + 1) / 2.0F;
    int wrong = 0;
    for (int n = 0; n < SAMPLES; n++)
        wrong +=
            fabsf(y_re[n] - gain * x_re[n + TAPS]) + fabsf(y_im[n] - gain * x_im[n + TAPS]) > 1e-3F;
    free(y_re);
    free(y_im);
    return wrong != 0;
}
