// Both mappings of the kernels in which each element of the output comes from at most one element
// of each input: multiply, magnitude, convert, pad and slice.
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    ts_patch whole;
    // Column j of the output takes column first + j x step. Where there is none, the output is 0.
    int64_t first, step;
    const int64_t *rows; // the row that each of the output's takes, or NULL if it is the same
} Operand;

typedef struct Elementwise {
    ts_patch output;
    int64_t run; // within each run of this many rows, an operand's are in order or all alike
    int operand_count;
    Operand operands[2];
    bool takes_root; // for each element
    // The kernels' own options.
    bool conjugates, is_squared;
    double scale;
    // The operands have the result's shape.
    void (*compute)(ts_task *task, const struct Elementwise *work, ts_patch result,
                    const ts_patch *operands);
} Elementwise;

extern const ts_parameter elementwise_mapping[];

#define ELEMENTWISE_SCALE_KEY(help)                                                                \
    { "scale", TS_NUMBER, help, .preset = "1", .minimum = -1e30, .maximum = 1e30 }

// The work of a kernel with one input x, whose keys are `batch`, `n` and `complex`. Its output y is
// a copy of x, until the caller says otherwise.
Elementwise elementwise_copy(ts_plan *plan);
// Compares y with the elements of x that `work` copies.
void elementwise_check_copy(ts_plan *plan, const Elementwise *work);
// C and W of a copy.
int64_t elementwise_no_operations(ts_plan *plan);
int64_t elementwise_one_word(ts_plan *plan);

// In the style that the mapping has.
void elementwise_plan(ts_plan *plan, Elementwise work);
