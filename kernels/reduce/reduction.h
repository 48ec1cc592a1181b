// y[o, i] is the sum, mean or maximum of x[o, t, i] over the terms t. The axes before the one that
// is reduced count as the one axis o, and those after it as i.
#pragma once

#include "models/include/tilesim_strips.h"

// In the order of the choices of `problem.op`.
typedef enum { REDUCE_SUM, REDUCE_MEAN, REDUCE_MAX } ReduceOp;

typedef struct {
    int64_t outer, terms, inner;
    int64_t parts; // of an element
    ts_buffer *x, *y;
    ts_op combine;           // TS_ADD or TS_MAX
    double scale;            // of each result
    ts_number_type sum_type; // of a result on its way. A maximum so far is called a sum too.
} Reduction;

ReduceOp reduce_op_of(ts_plan *plan);
Reduction reduction_of(ts_plan *plan);

void reduce_plan_stream(ts_plan *plan);
void reduce_plan_blocked(ts_plan *plan);
