// The levels of a region's multilevel partition. Operations are paired, then the pairs, and so on,
// those joined by edges with the least slack first.
#pragma once

#include "study/partition/schedule.h"

typedef struct {
    int count;
    uint16_t bundles[MOST_REGION_OPERATIONS]; // of each operation
} Level;

// An array of Level: from one bundle for each operation, to one for all.
GArray *coarsen_region(const Program *program, const Scheduler *scheduler, int region);
