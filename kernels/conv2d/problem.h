// PyTorch's conv2d, which is a correlation. For each image and each filter f,
//
//     y[f, i, j] = scale x the sum of w[f, c, r, k] x[c, top + r, left + k]
//
// over the channels c and the taps (r, k), where top = i stride - padding and left = j stride -
// padding. What lies outside x is 0.
#pragma once

#include "models/include/driver.h"

// The way down a plane, or across it.
typedef struct {
    int64_t inputs, taps, outputs;
    int64_t stride, padding;
} Conv2dAxis;

typedef struct {
    int64_t batch, channels, filters;
    Conv2dAxis down, across;
    int64_t taps; // of a filter, in one channel
    double scale;
    ts_buffer *x, *w, *y;
    ts_number_type sum_type;
} Conv2d;

Conv2d conv2d_of(ts_plan *plan);
// From the keys alone, before there are tensors.
Conv2dAxis conv2d_down(ts_plan *plan);
Conv2dAxis conv2d_across(ts_plan *plan);

// It may lie in the padding.
static inline int64_t conv2d_input_at(const Conv2dAxis *axis, int64_t output, int64_t tap) {
    return output * axis->stride + tap - axis->padding;
}

// The inputs that lie under some taps, at some outputs.
static inline ts_span conv2d_inputs_under(const Conv2dAxis *axis, ts_span outputs, ts_span taps) {
    ts_span reach = {conv2d_input_at(axis, outputs.first, taps.first),
                     (outputs.count - 1) * axis->stride + taps.count};
    reach = ts_clip(reach, 0, axis->inputs);
    return (ts_span){ts_smaller(reach.first, axis->inputs), reach.count};
}

// The most inputs that so many outputs need.
static inline int64_t conv2d_reach(const Conv2dAxis *axis, int64_t outputs) {
    return ts_smaller((outputs - 1) * axis->stride + axis->taps, axis->inputs);
}

// Those of some outputs at which a tap meets the image, and not the padding.
static inline ts_span conv2d_outputs_met(const Conv2dAxis *axis, ts_span outputs, int64_t tap) {
    int64_t before = axis->padding - tap;
    return ts_clip(outputs, ts_divide_up(ts_larger(before, 0), axis->stride),
                   ts_divide_up(ts_larger(before + axis->inputs, 0), axis->stride));
}

void conv2d_check(ts_plan *plan);
