// One pass of a team over a block of points. Each PE calls these for its share.
#pragma once

#include "kernels/fft/points.h"

typedef struct {
    Points from, to;
    Points window;
    Points factors, more_factors;
    Points mirror_from, mirror_to; // of an untangling
    double scale;
} Operands;

// Point j of butterfly (p, q) is at q + inner (p + outer j). Its output k goes to
// q + inner (radix p + k), times the factor at (k - 1) outer + p.
typedef struct {
    int64_t radix, inner, outer;
    int64_t rotation; // of the results, which only the last pass can have
} Butterflies;

// Only the first pass and the last can take points that are not dense, or else of one column.
void fft_pass_butterflies(const Member *member, Block block, Butterflies shape,
                          const Operands *operands);
// Multiplies each point by the window and the factors that there are. With no `from`, it clears.
void fft_pass_weigh(const Member *member, Block block, const Operands *operands);
// Turns the transform of packed samples into that of the samples. It writes either target or both.
void fft_pass_untangle(const Member *member, Block block, const Operands *operands);
