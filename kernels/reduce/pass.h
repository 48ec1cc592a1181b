// One pass over a tensor on the strip loop: over x, or over the sums of its slices.
#pragma once

#include "kernels/reduce/sums.h"

typedef struct {
    Reduction reduction;
    ts_patch output; // the results, in rows of any length that divides `inner`, unless that is 1
    ts_span terms;   // those of this pass
    int64_t height, width, piece_terms;
    bool is_across;
    int64_t ways; // if it is not
} Pass;

// For slices of that many terms, in pieces of about `chunk` elements. It takes the first slice.
Pass pass_of(const ts_machine *machine, Reduction reduction, int64_t slice_terms, int64_t chunk);
int64_t pass_strips(const Pass *pass);
// The pass must last as long as the plan. The loop has all its strips.
ts_strip_loop pass_loop(const Pass *pass);

// For a loop of one's own, whose input is that of pass_loop.
ts_region pass_needs(const Pass *pass, ts_region results, ts_span terms);
// The terms in a patch that holds what pass_needs asked for.
Terms pass_terms_in(const Pass *pass, ts_patch input, ts_region results, int64_t terms);
// Takes them piece by piece, as the strip loop would. The sums wait in `sums` between pieces.
void pass_sum_all(ts_task *task, const Pass *pass, Terms terms, ts_patch sums, ts_patch output);
