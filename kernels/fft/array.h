// What the tiles of the systolic FFT have in common. stream.c has the picture.
#pragma once

#include "kernels/fft/fft.h"

// A stage cuts each part of a transform, all of which one memory tile holds, into `radix` shorter
// ones. The lines work side by side, and each takes `abreast` butterflies at a time.
typedef struct {
    int64_t radix, abreast;
    int64_t done;         // the product of the earlier stages' radices
    int64_t lines;        // in use, counted from the memory tiles that store the results
    int64_t width;        // tiles in use on a line
    int64_t sources;      // results that a memory tile gets for each turn of the lines
    int64_t parts;        // of each transform, for each butterfly abreast
    int64_t positions;    // butterflies that a line does in each part; each has its own twiddles
    int64_t twiddle_sets; // one for each tile of a line, or one for all
    ts_buffer *twiddles;  // [set][butterfly of a part]
    double scale;         // of its results
    double twiddle_scale; // what a tile must multiply a twiddle by, for it to hold that scale
    bool is_first, is_last;
} Stage;

typedef struct {
    Fft fft;
    int64_t r, group;
    int64_t held_twiddles; // that a tile's registers have room for
    bool is_crossed;       // results leave across the lines, or else at the end of their own
    bool has_dma;
    int stage_count;
    Stage stages[FFT_MAX_BITS];
} Array;

// A tile's part in the even stages, or in the odd ones.
typedef struct {
    int64_t line, position;
    ts_channel *in, *out;                 // along the line
    ts_channel *results_in, *results_out; // across the lines
} Links;

typedef struct {
    const Array *array;
    ts_task *task;
    ts_span transforms;
    Links links[2];
    ts_buffer *held;   // a compute tile's twiddles, or a memory tile's points
    struct Turn *turn; // a compute tile's, which is too large for its stack
} Tile;

void fft_run_compute_tile(ts_task *task, const void *arguments);
void fft_run_memory_tile(ts_task *task, const void *arguments);
