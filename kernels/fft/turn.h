// What a compute tile of the systolic FFT does with each turn of its line.
#pragma once

#include "kernels/fft/array.h"
#include "models/include/tilesim_complex.h"

typedef struct {
    int count;
    ts_word *words[2 * FFT_MAX_RADIX];
} Words;

// Its index, or -1.
static inline int fft_words_find(const Words *words, const ts_word *word) {
    int index = words->count - 1;
    while (index >= 0 && words->words[index] != word)
        index--;
    return index;
}

// It points into itself.
typedef struct Turn {
    ts_body arithmetic;
    int first, end; // the steps that are this tile's
    ts_word inputs[2 * FFT_MAX_RADIX], twiddle[2];
    Words received, passed; // along the line
    Words results;          // across the lines
    ts_body laid_out;       // all of that in order of time; fft_turn_init leaves it alone
} Turn;

void fft_turn_init(Turn *turn, const Tile *tile, const Stage *stage, int64_t position);
