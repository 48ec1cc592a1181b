// The passes that the PEs of a cluster make together over a strip in their scratchpad. Each PE
// calls these for its share. Sizes and offsets count complex numbers.
#pragma once

#include "models/include/tilesim.h"

typedef struct {
    ts_task *task;
    int64_t member, members;
    bool exchanges_parts; // of the data: the imaginary part comes first
    double twiddle_scale; // makes a fraction of a stored twiddle
    ts_buffer *from, *to;
} Pass;

// In each of `rows`, point j of butterfly (p, q) is at q + inner (p + outer j). Its output k goes
// to q + inner (radix p + k), times the twiddle at first_twiddle + (k - 1) outer + p.
typedef struct {
    int64_t radix, inner, outer, rows;
    ts_buffer *twiddles;
    int64_t first_twiddle;
    double scale; // of the points
} Butterflies;

void fft_pass_butterflies(const Pass *pass, const Butterflies *shape);

// Multiplies row k of a matrix by coarse[k]. With `fine`, it also multiplies element (k, v) by
// fine[k][v], and transposes the matrix.
void fft_pass_twist(const Pass *pass, int64_t rows, int64_t columns, ts_buffer *coarse,
                    ts_buffer *fine);
