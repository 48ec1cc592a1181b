// The direct schedule. To its strips, x and y are matrices in which the planes lie one under
// another, and w has a row for each filter. A strip is a tile of one plane of y, or several whole
// planes. Its terms come a channel at a time.
#pragma once

#include "kernels/conv2d/strips.h"

enum {
    DIRECT_MOST_TAPS = 64,   // whose weights a PE keeps in registers
    DIRECT_LEAST_COLUMNS = 8 // where PEs share the columns of a strip
};

typedef struct {
    Conv2d conv;
    int64_t rows, columns; // of a strip
    int64_t held_taps;     // whose weights are in registers at once
    bool multiplies;       // on the matrix unit, in place of streams
} Direct;

void direct_plan(ts_plan *plan);
// For a plan of the other schedule, where the two give the same bits.
void direct_offer_fusion(ts_plan *plan);

// ---- Sizes ----

// With the strips that the user asks for, or else the largest.
Direct direct_of(ts_plan *plan);
// With the sizes that the user gives, and the best of the others. Returns an estimate of its time.
// If nothing fits that is infinite, and the strip is the smallest.
double direct_choose(ts_plan *plan, Direct *best);
int64_t direct_strip_count(const Direct *direct);
// Teams or, without DMA, tiles.
int64_t direct_worker_count(const ts_machine *machine, const Direct *direct);
bool direct_has_sum_room(const ts_machine *machine, const Direct *direct);

// In a strip. It is 0 if that is a part of one.
static inline int64_t direct_whole_planes(const Direct *direct) {
    return direct->rows / direct->conv.down.outputs;
}

static inline int64_t direct_team_size(const ts_machine *machine, const Direct *direct) {
    return machine->has_dma ? ts_smaller(machine->pes_per_cluster, direct->rows * direct->columns)
                            : 1;
}

// ---- Computing ----

// For any region of y.
ts_strip_loop direct_loop(const Direct *direct);

// Outputs that all meet one channel of the image with the same taps. Each view goes through
// columns, rows and planes.
typedef struct {
    ts_view sums, outputs;
    ts_patch weights;       // of those taps, of which there may be none
    ts_view pixels;         // under the first of them
    int64_t pitch;          // from there to those under the next row of taps
    bool is_first, is_last; // of the channels
} DirectBlock;

void direct_filter_block(ts_task *task, const Direct *direct, const DirectBlock *block);
