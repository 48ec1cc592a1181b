// What the steps of a detection work on: one PE's detector, and a block on its way through it.
#pragma once

#include "kernels/cfar/cfar.h"

// A detector's buffers.
enum {
    CFAR_POWERS,  // of a block, with all that its windows reach
    CFAR_SUMS,    // of training cells
    CFAR_FACTORS, // for the cells whose windows hang over an edge
    CFAR_BUFFERS
};

typedef struct {
    Cfar cfar;
    bool sums_in_registers;
    int64_t accumulators; // otherwise, the blocks that it sums side by side
    ts_buffer *buffers[CFAR_BUFFERS];
} Detector;

// The part of a strip that lies in one matrix.
typedef struct {
    ts_region region;
    ts_patch powers; // with all that its windows reach
    // These have a number for each of its cells. The ordered statistic needs no sums.
    ts_patch leading, trailing;
    ts_patch detections;
} Block;

// A patch of the block's size, whose corner is that far into another.
static inline ts_patch block_at(const Block *block, ts_patch patch, int64_t row, int64_t column) {
    return ts_crop(patch, (ts_span){row, block->region.rows.count},
                   (ts_span){column, block->region.columns.count});
}
