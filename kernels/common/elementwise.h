// The kernels in which each element of the output comes from at most one element of each input:
// add, multiply, magnitude, threshold, convert, pad and slice.
#pragma once

#include "kernels/common/bands.h"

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
    int64_t products; // multiplies and multiply-adds, for each element
    bool takes_root;  // for each element
    // The kernels' own options.
    bool conjugates, subtracts, is_squared;
    double scale, level, high;
    // The operands have the result's shape.
    void (*compute)(ts_task *task, const struct Elementwise *work, ts_patch result,
                    const ts_patch *operands);
} Elementwise;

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

// For a kernel whose inputs a and b are broadcast against each other, as in NumPy, to make c.
ts_shape elementwise_broadcast_shape(ts_plan *plan);
// Its work, which still needs a `compute`.
Elementwise elementwise_broadcast(ts_plan *plan);
// Its W.
int64_t elementwise_two_elements(ts_plan *plan);
// Has `expect` check each element of c, whose first number is `at`. Real ones have 0 as part 1.
typedef void ExpectElement(ts_plan *plan, const Elementwise *work, int64_t at, const double a[2],
                           const double b[2]);
void elementwise_check_broadcast(ts_plan *plan, const Elementwise *work, ExpectElement *expect);

// In the style that the mapping has.
void elementwise_plan(ts_plan *plan, Elementwise work);
