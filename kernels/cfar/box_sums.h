// The sums of each window's two halves, in two dimensions.
#pragma once

#include "kernels/cfar/block.h"

// What the detector's buffer of sums must hold, for a block of that size.
int64_t cfar_box_numbers(const Cfar *cfar, int64_t rows, int64_t gates);
void cfar_sum_boxes(ts_task *task, const Detector *detector, Block *block);
