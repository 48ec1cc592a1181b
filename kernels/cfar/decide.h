// Compares each cell of a block with its threshold.
#pragma once

#include "kernels/cfar/block.h"

// What the detector's buffer of factors must hold.
int64_t cfar_factor_count(const Cfar *cfar);
// Once, before the first block.
void cfar_store_factors(ts_task *task, const Detector *detector);
void cfar_decide(ts_task *task, const Detector *detector, const Block *block);
