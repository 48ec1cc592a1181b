// Partitions a program by each strategy, and by every placement of its data.
#pragma once

#include "study/partition/assign.h"
#include "study/partition/homes.h"
#include "study/partition/strategy.h"

enum { MOST_PLACEMENTS = 1024 };

typedef struct {
    int *homes; // of each group; NULL with a unified memory
    Assignment *assignment;
} Partition;

typedef struct {
    Storage storage;
    Partition strategies[STRATEGY_COUNT];
    // Of Partition: each placement of the used groups that fits, but for those that only renumber
    // the clusters. Empty if there are too many to try.
    GArray *placements;
} Comparison;

const char *strategy_name(Strategy strategy);

// Data that the memories cannot hold is bad input.
Comparison *strategies_compare(const Program *program, const Target *target, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)
