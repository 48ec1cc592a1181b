// What the strips of both schedules have in common.
#pragma once

#include "kernels/conv2d/problem.h"

// The part of a strip that one PE of its team computes, counted from the strip's corner, in whole
// cells of that size.
ts_region conv2d_share(const ts_strip *strip, int64_t cell_rows, int64_t cell_columns);
// Where a strip's sums wait for more terms: in its first scratch or, if it has none, its output.
ts_patch conv2d_sums(const ts_strip *strip);
ts_strip_scratch conv2d_sum_room(const Conv2d *conv);
// As ts_block_multiply_add, for operands whose types may differ.
void conv2d_multiply_add(ts_task *task, ts_view result, ts_view addend, ts_view weights,
                         ts_view patches);
// The multiply-adds that the matrix unit then does in a cycle, about.
double conv2d_matrix_products(const ts_rates *rates, const Conv2d *conv);
// The scratchpad that a room takes, with its alignment.
int64_t conv2d_room_words(ts_number_type type, int64_t numbers);
// The loads or stores for a row of a tensor's numbers, on average over where it may start.
double conv2d_accesses(const ts_rates *rates, const ts_buffer *tensor, int64_t count,
                       int64_t stride);
