// Spots the points of a grid that would only repeat a run, as all chunks larger than the data do.
// Two points are twins if their plans have the same shape, and they differ only along axes that
// have been seen to change nothing while the shape stayed the same.
#pragma once

#include "study/experiment/run.h"
#include "study/tune/search.h"

typedef struct Twins Twins;

// The grid must outlive it.
Twins *twins_new(const Grid *grid);
void twins_free(Twins *twins);

// Takes the shape of a point's plans: the machine, and the tasks, channels and buffers.
void twins_add(Twins *twins, int64_t point, const Run *plans);
// For a point that has been added.
void twins_observe(Twins *twins, int64_t point, double cost);
// The cost of an observed twin, or NaN.
double twins_cost(const Twins *twins, int64_t point);
