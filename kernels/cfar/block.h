// The part of a strip that lies in one matrix, on its way through a detector.
#pragma once

#include "kernels/cfar/detector.h"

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
