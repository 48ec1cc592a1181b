// The reference: the definition in double precision, a row of the output at a time.
#include "kernels/conv2d/problem.h"

#include <math.h>
#include <string.h>

typedef struct {
    Conv2d conv;
    double *image, *filter;
    double *sums, *sizes; // of a row: its terms, and their absolute values, added up
} Reference;

// A row of a filter slides along a row of the image.
static void add_row(const Reference *reference, const double *weights, const double *pixels) {
    const Conv2dAxis *across = &reference->conv.across;
    double *restrict sums = reference->sums, *restrict sizes = reference->sizes;
    for (int64_t tap = 0; tap < across->taps; tap++) {
        int64_t shift = tap - across->padding, stride = across->stride;
        int64_t first = 0, end = across->outputs;
        while (first < end && first * stride + shift < 0)
            first++;
        while (first < end && (end - 1) * stride + shift >= across->inputs)
            end--;
        for (int64_t column = first; column < end; column++) {
            double product = weights[tap] * pixels[column * stride + shift];
            sums[column] += product;
            sizes[column] += fabs(product);
        }
    }
}

static void sum_row(const Reference *reference, int64_t row) {
    const Conv2d *conv = &reference->conv;
    memset(reference->sums, 0, (size_t)conv->across.outputs * sizeof(double));
    memset(reference->sizes, 0, (size_t)conv->across.outputs * sizeof(double));
    for (int64_t channel = 0; channel < conv->channels; channel++) {
        const double *weights = reference->filter + channel * conv->taps;
        const double *plane = reference->image + channel * conv->down.inputs * conv->across.inputs;
        for (int64_t tap = 0; tap < conv->down.taps; tap++) {
            int64_t source = row * conv->down.stride + tap - conv->down.padding;
            if (source >= 0 && source < conv->down.inputs)
                add_row(reference, weights + tap * conv->across.taps,
                        plane + source * conv->across.inputs);
        }
    }
}

static void expect_row(ts_plan *plan, const Reference *reference, int64_t first) {
    const Conv2d *conv = &reference->conv;
    // The scale is rounded, and so is its product.
    int64_t terms = conv->channels * conv->taps + (conv->scale == 1 ? 0 : 2);
    double gain = fabs(conv->scale);
    double underflow = ts_rounding(terms, 0) * fmax(gain, 1), relative = ts_rounding(terms, 1);
    for (int64_t column = 0; column < conv->across.outputs; column++) {
        double size = reference->sizes[column];
        double tolerance = conv->sum_type == TS_FLOAT32 ? relative * size * gain + underflow
                                                        : ts_fixed_rounding(terms, size) * gain;
        ts_expect_stored(plan, conv->y, first + column, reference->sums[column] * conv->scale,
                         tolerance);
    }
}

void conv2d_check(ts_plan *plan) {
    Conv2d conv = conv2d_of(plan);
    int64_t pixels = conv.channels * conv.down.inputs * conv.across.inputs;
    int64_t weights = conv.channels * conv.taps, rows_done = 0;
    Reference reference = {
        conv,
        .image = ts_host_memory(plan, pixels, sizeof(double)),
        .filter = ts_host_memory(plan, weights, sizeof(double)),
        .sums = ts_host_memory(plan, conv.across.outputs, sizeof(double)),
        .sizes = ts_host_memory(plan, conv.across.outputs, sizeof(double)),
    };
    for (int64_t image = 0; image < conv.batch; image++) {
        ts_read_numbers(plan, conv.x, image * pixels, pixels, reference.image);
        for (int64_t filter = 0; filter < conv.filters; filter++) {
            ts_read_numbers(plan, conv.w, filter * weights, weights, reference.filter);
            for (int64_t row = 0; row < conv.down.outputs; row++) {
                sum_row(&reference, row);
                expect_row(plan, &reference, rows_done++ * conv.across.outputs);
            }
        }
    }
}
