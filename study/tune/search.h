// Chooses which points of a grid to try, to find the one of least cost in few tries. A Gaussian
// process fitted to the costs so far says where the cost is likely to be low, or is little known.
// The same costs give the same choices.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { GRID_MAX_AXES = 24 };

// A point's number has a digit for each axis, the first varying fastest.
typedef struct {
    int rank;
    int64_t sizes[GRID_MAX_AXES];
    bool is_ordered[GRID_MAX_AXES]; // neighbours along it are alike
} Grid;

int64_t grid_points(const Grid *grid);
int64_t grid_digit(const Grid *grid, int64_t point, int axis);
// The point with one digit changed.
int64_t grid_moved(const Grid *grid, int64_t point, int axis, int64_t digit);

typedef struct Search Search;

// The last two go in steps from their best points, so they need one to start from.
typedef enum {
    SEARCH_ANYWHERE,
    SEARCH_OUTWARD, // takes longer steps when no short one is left
    SEARCH_NEARBY,  // stops then
} SearchRange;

Search *search_new(Grid grid, SearchRange range);
void search_free(Search *search);

typedef bool (*SearchAccept)(void *context, int64_t point);
// Offers untried points, the most promising first, until `accept` takes one. Returns that, or -1.
// No point is offered twice. As `daring` goes from 1 to 0, it keeps closer to what is known.
int64_t search_next(Search *search, double daring, SearchAccept accept, void *context);
// The cost must be positive, and may be infinite.
void search_observe(Search *search, int64_t point, double cost);
// The observed point of least cost, and that cost. There must be one.
int64_t search_best(const Search *search);
double search_least_cost(const Search *search);
