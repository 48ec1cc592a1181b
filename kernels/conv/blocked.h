// The sizes of the data-parallel convolution.
#pragma once

#include "kernels/conv/conv.h"

typedef struct {
    Conv conv;
    int64_t workers;
    int64_t chunk;     // the most outputs of a strip: some of one channel's, or whole channels
    int64_t most_taps; // of a piece
} ConvBlocking;

ConvBlocking conv_blocking_of(ts_plan *plan);

// The channels in a strip.
static inline int64_t conv_blocking_rows(const ConvBlocking *blocking) {
    return ts_larger(blocking->chunk / blocking->conv.y.length, 1);
}

// A negated tap may need more bits than its type has.
static inline ts_number_type conv_real_form_type(const Conv *conv) {
    return ts_is_integer(conv->type) ? ts_sum_type(conv->type, 1, 1) : conv->type;
}

// Real taps need none.
static inline int64_t conv_real_form_numbers(const ConvBlocking *blocking) {
    return 4 * (blocking->conv.width - 1) * blocking->most_taps;
}
