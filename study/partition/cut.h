// Cuts a weighted graph into parts, with METIS.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int a, b;
    double weight;
} Tie;

// In an array of Tie, adds up those between the same two nodes, and drops loops.
void ties_combine(GArray *ties);
int ties_heaviest_first(const void *a, const void *b);

typedef struct {
    int nodes;
    const int64_t *bytes; // of each node
    const GArray *ties;   // combined
} DataGraph;

enum { CUT_TRIES = 8 };

// The tolerances to try, between even shares and no limit at all, the most promising first.
double cut_balance(int parts, int try);

// Gives each node one of `parts` parts, so that the ties between parts are light and no part has
// much more than `balance` times an even share of the bytes. The same seed gives the same cut.
void cut_graph(const DataGraph *graph, int parts, double balance, int seed, int *part_of);
