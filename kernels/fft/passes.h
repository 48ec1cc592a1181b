// The passes that the PEs of a cluster make together over a strip in their scratchpad. Each PE
// calls these for its share. Sizes count complex numbers.
#pragma once

#include "kernels/fft/fft.h"
#include "models/include/tilesim_strips.h"

// Rows of points in a buffer. These two count numbers.
typedef struct {
    ts_buffer *buffer;
    int64_t offset, pitch;
} Rows;

typedef struct {
    ts_task *task;
    const Fft *fft;
    int64_t member, members;
    ts_barrier *barrier; // NULL for a lone PE
    Rows from, to;
} Pass;

// `rows` x `length` x `width` points, to be transformed along their length.
typedef struct {
    int64_t rows, length, width;
    int64_t radix;
    int64_t done; // the product of the lengths that earlier trips have transformed
    ts_buffer *twiddles;
} Transforms;

// Those that the passes over that length take, in global memory.
ts_buffer *fft_twiddles_new(ts_plan *plan, const Fft *fft, int64_t length, int64_t radix);
int fft_pass_count(int64_t length, int64_t radix);
// Makes all the passes. The first goes from `pass->from` to `pass->to`, and the later ones to and
// fro between that and `spare`. It leaves `pass` as the last one was.
void fft_transform(Pass *pass, const Transforms *transforms, Rows spare);
// Waits for the other PEs, and turns round to read what the last pass has written.
void fft_next_pass(Pass *pass, Rows to);

// Multiplies row k of a matrix by coarse[k]. With `fine`, it also multiplies element (k, v) by
// fine[k][v], and transposes the matrix.
void fft_pass_twist(const Pass *pass, int64_t rows, int64_t columns, ts_buffer *coarse,
                    ts_buffer *fine);
