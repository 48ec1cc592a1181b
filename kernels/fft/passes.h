// The passes that the PEs of a cluster make together over a strip in their scratchpad, with a
// barrier between each two.
#pragma once

#include "kernels/fft/pass.h"
#include "kernels/fft/steps.h"

// A step or, of a transform, one pass of butterflies.
typedef struct {
    Step step;
    Butterflies butterflies;
    int64_t first_factor; // in the table
} Pass;

typedef struct {
    int count;
    Pass *passes;
    ts_buffer *table; // of all their factors, in global memory
} Passes;

// The problem, for as long as the plan lasts. Its tasks then compute in the type of its passes.
const Fft *fft_begin_passes(ts_plan *plan);
// `done` is the product of the lengths that earlier trips have transformed.
const Passes *fft_passes_new(ts_plan *plan, const Fft *fft, const Steps *steps, int64_t radix,
                             int64_t done);

typedef struct {
    int64_t width, rows; // transforms side by side, and one after another
    Points from, window; // for the first pass
    Points rooms[2];     // which all passes but the last write in turn
    Points to;
    Points table;
} Route;

void fft_run_passes(const Member *member, const Passes *passes, const Route *route);
