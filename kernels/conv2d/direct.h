// The direct schedule. To its strips, x and y are matrices in which the planes lie one under
// another, and w has a row for each filter. A strip is a tile of one plane of y, or several whole
// planes. Its terms come a channel at a time.
#pragma once

#include "kernels/conv2d/conv2d.h"

enum {
    DIRECT_MOST_TAPS = 64,   // whose weights a PE keeps in registers
    DIRECT_LEAST_COLUMNS = 8 // where PEs share the columns of a strip
};

typedef struct {
    Conv2d conv;
    int64_t rows, columns; // of a strip
    int64_t held_taps;     // whose weights are in registers at once
} Direct;

// For any region of y.
ts_strip_loop direct_loop(const Direct *direct);
