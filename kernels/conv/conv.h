// For each channel, the full convolution has at place m the sum of h[j] x[m - j]. The output y is
// some of those places, evenly spaced: `mode` sets the first and the last, and `decimate` the step.
#pragma once

#include "models/include/tilesim_strips.h"

// A row of samples for each channel.
typedef struct {
    ts_buffer *buffer;
    int64_t length;
    int64_t width; // words of a sample: 2 if it is complex
} Signal;

typedef struct {
    int64_t channels, width;
    Signal x, h, y;
    int64_t first_place, step; // of the outputs
    ts_number_type type, sum_type;
} Conv;

Conv conv_of(ts_plan *plan);
ts_shape conv_y_shape(ts_plan *plan);

// A signal of one row serves every channel.
static inline ts_view conv_samples(const Signal *signal, int64_t channel, ts_span samples) {
    int64_t row = channel * signal->length * signal->width % ts_buffer_words(signal->buffer);
    return ts_range(signal->buffer, row + samples.first * signal->width,
                    samples.count * signal->width);
}

static inline int64_t conv_place_of(const Conv *conv, int64_t output) {
    return conv->first_place + output * conv->step;
}

// The first output at that place or after it. It may be past the end of y.
static inline int64_t conv_output_from(const Conv *conv, int64_t place) {
    return ts_divide_up(ts_larger(place - conv->first_place, 0), conv->step);
}

// The taps that meet a sample of x, from the first of these outputs to the last.
static inline ts_span conv_taps_of(const Conv *conv, ts_span outputs) {
    return ts_clip((ts_span){0, conv->h.length},
                   conv_place_of(conv, outputs.first) - conv->x.length + 1,
                   conv_place_of(conv, ts_end(outputs) - 1) + 1);
}

// Those of some outputs in which any of the taps meets a sample of x.
static inline ts_span conv_outputs_of(const Conv *conv, ts_span outputs, ts_span taps) {
    return ts_clip(outputs, conv_output_from(conv, taps.first),
                   conv_output_from(conv, ts_end(taps) + conv->x.length - 1));
}

// The products in one word of y, at most.
static inline int64_t conv_most_terms(const Conv *conv) {
    return conv->width * ts_smaller(conv->x.length, conv->h.length);
}

// Convolution commutes, and the shorter signal as the filter meets the fewest zeros.
static inline Conv conv_with_shorter_filter(Conv conv) {
    if (conv.h.length > conv.x.length) {
        Signal shorter = conv.x;
        conv.x = conv.h;
        conv.h = shorter;
    }
    return conv;
}

void conv_plan_stream(ts_plan *plan);
void conv_plan_blocked(ts_plan *plan);
void conv_check(ts_plan *plan);
