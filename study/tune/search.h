// Chooses which points of a grid to try, to find the one of least cost in few tries. It is a
// compass search: it changes one key of the best point so far by a few steps, and when all such
// neighbours have been tried, it goes on from the next best point. Changes that paid before come
// first. The same costs give the same choices.
#pragma once

#include "study/tune/grid.h"

typedef struct {
    Grid grid;
    int longest_step;  // a power of two
    int64_t scattered; // the first so many points lie all over the grid
    int64_t leaders;   // it goes on from so many of the best points
} SearchDef;

typedef struct Search Search;

Search *search_new(SearchDef def);
void search_free(Search *search);

typedef bool (*SearchAccept)(void *context, int64_t point);
// Offers untried points, the most promising first, until `accept` takes one. Returns that, or -1.
// No point is offered twice.
int64_t search_next(Search *search, SearchAccept accept, void *context);
// The cost may be infinite.
void search_observe(Search *search, int64_t point, double cost);
// The observed point of least cost, and that cost. There must be one.
int64_t search_best(const Search *search);
double search_least_cost(const Search *search);
