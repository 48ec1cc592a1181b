// The sums of each window's two halves, in one dimension.
#pragma once

#include "kernels/cfar/block.h"

enum { CFAR_MOST_IN_REGISTERS = 32, CFAR_MOST_ACCUMULATORS = 16 };

void cfar_sum_rows(ts_task *task, const Detector *detector, Block *block);
