// DMA as a task uses it: start, wait and fence.
#pragma once

#include "models/parts/region.h"
#include "models/pe/pe.h"

// ts_dma_start, for regions that are known to be in bounds and of one size.
ts_dma copy_start(ts_task *task, const Region *to, const Region *from);
bool copy_any_under_way(const ts_task *task);
