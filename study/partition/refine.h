// Partitions one region as RHOP does: Kernighan-Lin passes on schedule estimates, at each level
// from the coarsest to single operations.
#pragma once

#include "study/partition/coarsen.h"

typedef struct {
    const Program *program;
    const Target *target;
    Scheduler *scheduler;
    int region;
    const GArray *levels;
    bool is_memory_locked; // whether loads and stores must stay where they are
    int64_t effort;        // in the units of scheduler_work: the finer levels may not be reached
} Refinement;

// Improves the region's entries of `clusters`, given all the others.
void refine_region(const Refinement *refinement, ClusterId *clusters);
