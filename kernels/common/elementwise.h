// Both mappings of the kernels in which each element of the output comes from at most one element
// of each input: multiply, magnitude, pad and slice.
#pragma once

#include "models/include/tilesim.h"

// The elements of a tile, row by row: their real parts, and their imaginary ones if they have any.
typedef struct {
    ts_view parts[2];
} Elements;

typedef struct {
    ts_buffer *buffer;
    int64_t parts;   // 2 if it is complex
    int64_t columns; // of its rows
    // Column j of the output takes column first + j x step. Where there is none, the output is 0.
    int64_t first, step;
    const int64_t *rows; // the row that each of the output's takes, or NULL if it is the same
} Operand;

typedef struct Elementwise {
    int64_t rows, columns; // of the output
    int64_t run;           // within each run of this many, an operand's rows are in order or alike
    ts_buffer *output;
    int64_t parts;
    int operand_count;
    Operand operands[2];
    bool option; // the kernel's own
    void (*compute)(ts_task *task, const struct Elementwise *work, int64_t count, Elements result,
                    const Elements *operands);
} Elementwise;

extern const ts_parameter elementwise_mapping[];

// The work of a kernel with one input x, whose keys are `batch`, `n` and `complex`. Its output y is
// a copy of x, until the caller says otherwise.
Elementwise elementwise_copy(ts_plan *plan);
// Compares y with the elements of x that `work` copies.
void elementwise_check_copy(ts_plan *plan, const Elementwise *work);
// C and W of a copy.
int64_t elementwise_no_operations(ts_plan *plan);
int64_t elementwise_one_word(ts_plan *plan);

void elementwise_plan_blocked(ts_plan *plan, Elementwise work);
void elementwise_plan_stream(ts_plan *plan, Elementwise work);
