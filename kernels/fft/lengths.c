// The problem, and the lengths of the transforms that solve it.
#include "kernels/fft/fft.h"

bool fft_is_smooth(int64_t length) {
    for (int64_t factor = 2; factor <= FFT_MAX_PRIME; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

int64_t fft_least_factor(int64_t length) {
    int64_t factor = 2;
    while (length % factor)
        factor++;
    return factor;
}

// Bluestein's convolution must not wrap round. Factors of 2 are the cheapest, so it takes the least
// length that has at most two others.
static int64_t padded_length(int64_t points) {
    static const int64_t odd_parts[] = {1, 3, 5, 7, 9, 15, 25};
    int64_t least = INT64_MAX;
    for (int i = 0; i < TS_COUNT(odd_parts); i++) {
        int64_t length = odd_parts[i] << fft_levels(ts_divide_up(2 * points - 1, odd_parts[i]));
        least = ts_smaller(least, length);
    }
    return least;
}

// The spectrum of a chirp has no bound that a narrow type could be scaled to.
static ts_number_type work_type_of(const Fft *fft) {
    if (!fft_is_padded(fft))
        return fft->type;
    return fft->type == TS_INT32 ? TS_FIXED64 : TS_FLOAT32;
}

Fft fft_of(ts_plan *plan) {
    ts_shape shape = ts_tensor_shape(plan, "x");
    int axis = ts_axis_of(plan, "x", "problem.axis");
    Fft fft = {
        .n = shape.sizes[axis],
        .outer = ts_shape_product(shape, 0, axis),
        .inner = ts_shape_product(shape, axis + 1, shape.rank),
        .inverse = ts_integer(plan, "problem.inverse"),
        .real = ts_integer(plan, "problem.real"),
        .shift = ts_integer(plan, "problem.shift"),
        .x = ts_tensor_buffer(plan, "x"),
        .y = ts_tensor_buffer(plan, "y"),
        .window = ts_is_given(plan, "window") ? ts_tensor_buffer(plan, "window") : NULL,
        .type = ts_type_of(plan, "problem.type"),
        .exponent = (int)ts_integer(plan, "problem.exponent"),
    };
    fft.batch = fft.outer * fft.inner;
    fft.points = fft.real && fft.n % 2 == 0 ? fft.n / 2 : fft.n;
    fft.padded = fft_is_smooth(fft.points) ? fft.points : padded_length(fft.points);
    fft.results = fft.real ? fft.n / 2 + 1 : fft.n;
    fft.work_type = work_type_of(&fft);
    fft.one = ts_is_integer(fft.type) && !fft_is_padded(&fft) ? ts_largest(fft.type) + 1 : 1;
    return fft;
}
