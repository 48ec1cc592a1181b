// The values that `problem.args` gives an argument.
#pragma once

#include "study/opencl/job.h"

// A number, or lists of them, as a vector. The plan does not own it.
Tensor *values_of_list(const Node *node, const char *name, GError **error);
// {shape: [...], fill: zeros | index | random, low: ..., high: ...}
Tensor *values_of_fill(ts_plan *plan, const Node *node, const Layout *layout, GError **error);
