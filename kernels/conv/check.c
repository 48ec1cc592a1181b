// The reference: the definition in double precision, a tap at a time.
#include "kernels/conv/conv.h"

#include <math.h>

// The reference works on this many outputs at a time, so that its sums stay in the host's cache.
enum { BATCH = 512 };

static void add_real(double *sums, double *sizes, const double *h, const double *x, int64_t step,
                     int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double product = h[0] * x[i * step];
        sums[i] += product;
        sizes[i] += fabs(product);
    }
}

static void add_complex(double *sums, double *sizes, const double *h, const double *x, int64_t step,
                        int64_t count) {
    const double factors[2] = {-h[1], h[1]};
    for (int64_t i = 0; i < 2 * count; i += 2) {
        for (int part = 0; part < 2; part++) {
            double first = h[0] * x[i * step + part],
                   second = factors[part] * x[i * step + 1 - part];
            sums[i + part] += first + second;
            sizes[i + part] += fabs(first) + fabs(second);
        }
    }
}

// Slow, since it follows the partial sums of one word of y, so it is only for a word in doubt.
static double rounding_of_word(const Conv *conv, const double *x, const double *h, int64_t word) {
    int64_t width = conv->width, output = word / width, part = word % width;
    ts_span taps = conv_taps_of(conv, (ts_span){output, 1});
    ts_sum sum = {0};
    for (int64_t tap = taps.first; tap < taps.first + taps.count; tap++) {
        const double *sample = x + (conv_place_of(conv, output) - tap) * width,
                     *weight = h + tap * width;
        ts_sum_add(&sum, weight[0] * sample[part]);
        if (width == 2)
            ts_sum_add(&sum, (part == 0 ? -1.0 : 1.0) * weight[1] * sample[1 - part]);
    }
    return ts_sum_rounding(&sum);
}

// `x` and `h` are the channel's own.
static void check_batch(ts_plan *plan, const Conv *conv, const double *x, const double *h,
                        int64_t first_word, ts_span outputs) {
    double sums[2 * BATCH] = {0}, sizes[2 * BATCH] = {0};
    int64_t width = conv->width;
    ts_span taps = conv_taps_of(conv, outputs);
    for (int64_t tap = taps.first; tap < taps.first + taps.count; tap++) {
        ts_span met = conv_outputs_of(conv, outputs, (ts_span){tap, 1});
        if (!met.count)
            continue;
        int64_t at = (met.first - outputs.first) * width;
        const double *samples = x + (conv_place_of(conv, met.first) - tap) * width;
        if (width == 2)
            add_complex(sums + at, sizes + at, h + tap * width, samples, conv->step, met.count);
        else
            add_real(sums + at, sizes + at, h + tap, samples, conv->step, met.count);
    }
    double underflow = ts_rounding(conv_most_terms(conv), 0),
           relative = ts_rounding(conv_most_terms(conv), 1);
    for (int64_t i = 0; i < outputs.count * width; i++) {
        int64_t word = outputs.first * width + i, index = first_word + word;
        double tolerance = relative * sizes[i] + underflow;
        if (ts_is_integer(conv->type))
            tolerance = ts_fixed_rounding(conv_most_terms(conv), sizes[i]);
        else if (!ts_is_stored(plan, conv->y.buffer, index, sums[i], tolerance))
            tolerance = fmax(tolerance, rounding_of_word(conv, x, h, word));
        ts_expect_stored(plan, conv->y.buffer, index, sums[i], tolerance);
    }
}

static void read_channel(ts_plan *plan, const Signal *signal, int64_t channel, double *numbers) {
    ts_view samples = conv_samples(signal, channel, (ts_span){0, signal->length});
    ts_read_numbers(plan, samples.buffer, samples.offset, samples.count[0], numbers);
}

void conv_check(ts_plan *plan) {
    Conv conv = conv_of(plan);
    double *x = ts_host_memory(plan, conv.x.length * conv.width, sizeof *x);
    double *h = ts_host_memory(plan, conv.h.length * conv.width, sizeof *h);
    for (int64_t channel = 0; channel < conv.channels; channel++) {
        read_channel(plan, &conv.x, channel, x);
        read_channel(plan, &conv.h, channel, h);
        for (int64_t i = 0; i * BATCH < conv.y.length; i++)
            check_batch(plan, &conv, x, h, channel * conv.y.length * conv.width,
                        ts_piece(conv.y.length, BATCH, i));
    }
}
