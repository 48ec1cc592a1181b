// The full convolution y[i] = sum of h[j] x[i - j], for each channel.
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
    ts_number_type type, sum_type;
} Conv;

static inline Conv conv_of(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n"), taps = ts_integer(plan, "problem.taps");
    int64_t width = 1 + ts_integer(plan, "problem.complex");
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Conv){ts_integer(plan, "problem.channels"),
                  width,
                  {ts_tensor_buffer(plan, "x"), n, width},
                  {ts_tensor_buffer(plan, "h"), taps, width},
                  {ts_tensor_buffer(plan, "y"), n + taps - 1, width},
                  type,
                  ts_sum_type(type, width * ts_smaller(n, taps), 2)};
}

// A signal of one row serves every channel.
static inline ts_view conv_samples(const Signal *signal, int64_t channel, ts_span samples) {
    int64_t row = channel * signal->length * signal->width % ts_buffer_words(signal->buffer);
    return ts_range(signal->buffer, row + samples.first * signal->width,
                    samples.count * signal->width);
}

// The taps that meet a sample of x in any of these outputs.
static inline ts_span conv_taps_of(const Conv *conv, ts_span outputs) {
    return ts_clip((ts_span){0, conv->h.length}, outputs.first - conv->x.length + 1,
                   outputs.first + outputs.count);
}

void conv_plan_stream(ts_plan *plan);
void conv_plan_blocked(ts_plan *plan);
