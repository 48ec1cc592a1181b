// Points in a scratchpad, and the share that each PE of a team takes of a pass over them.
#pragma once

#include "kernels/fft/fft.h"

// So many points, which are transformed along their length.
typedef struct {
    int64_t width, length, rows;
} Block;

// Where a block lies, in numbers. A stride of 0 repeats, and with no buffer there is nothing.
typedef struct {
    ts_buffer *buffer;
    int64_t offset;
    int64_t imaginary;          // from a real part to its imaginary one; 0 if there is none
    int64_t column, point, row; // the strides along the width, the length and the rows
} Points;

static inline Points points_dense(ts_buffer *buffer, Block block) {
    return (Points){buffer, 0, 1, 2, 2 * block.width, 2 * block.width * block.length};
}

// A patch whose rows, `length` at a time, go along the transforms.
static inline Points points_down(ts_patch patch, int64_t length) {
    return (Points){patch.buffer, patch.offset, patch.parts - 1,
                    patch.step,   patch.pitch,  length * patch.pitch};
}

// A patch with a transform in each row.
static inline Points points_across(ts_patch patch) {
    return (Points){patch.buffer, patch.offset, patch.parts - 1, 0, patch.step, patch.pitch};
}

// A table, which is the same for every transform. Its numbers lie side by side.
static inline Points points_of_table(ts_patch table) {
    return (Points){table.buffer, table.offset, table.parts - 1, .point = table.parts};
}

// Real numbers, taken in pairs.
static inline Points points_packed(Points points) {
    points.imaginary = points.point;
    points.point *= 2;
    return points;
}

static inline Points points_from(Points points, int64_t first) {
    points.offset += first * points.point;
    return points;
}

static inline Points points_back_from(Points points, int64_t first) {
    points = points_from(points, first);
    points.point = -points.point;
    return points;
}

static inline Points points_exchanged_if(Points points, bool exchanges_parts) {
    if (exchanges_parts) {
        points.offset += points.imaginary;
        points.imaginary = -points.imaginary;
    }
    return points;
}

// A PE of a team.
typedef struct {
    ts_task *task;
    const Fft *fft;
    const ts_strip *strip;
} Member;

void fft_wait_for_team(const Member *member);

// A PE's part of a block, and the stream that it runs over that.
typedef struct {
    const Member *member;
    ts_span axes[3];
    int64_t elements;
    ts_body body;
} Share;

// Returns false if it is empty.
bool fft_share_begin(Share *share, const Member *member, Block block);
void fft_share_run(Share *share);

ts_complex_reg fft_load(Share *share, Points points, double scale);
// A window has one weight for both parts or, if they are packed samples, one for each.
ts_complex_reg fft_load_weighted(Share *share, Points points, Points window);
// a times a twiddle, or another table's factor, times `scale`.
ts_complex_reg fft_twiddled(Share *share, ts_complex_reg a, Points twiddles, double scale);
ts_complex_reg fft_scaled(Share *share, ts_complex_reg a, double scale);
// No later step may read the value.
void fft_store(Share *share, Points points, ts_complex_reg value);
