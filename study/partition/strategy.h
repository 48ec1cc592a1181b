// Chu and Mahlke's ways to partition data and computation.
#pragma once

typedef enum {
    STRATEGY_UNIFIED, // one shared memory
    STRATEGY_UNAWARE, // the computation first, and then the data where it is used most
    STRATEGY_GREEDY,  // the same, and then the computation again
    STRATEGY_GLOBAL,  // the data first, by a cut of the whole graph
    STRATEGY_COUNT,
} Strategy;
