// The values that `problem.args` gives an argument.
#pragma once

#include "frontends/opencl/host/invocation.h"

// Of an argument that is a map: a global buffer, or local memory.
extern const Parameter buffer_keys[], local_keys[];

// A number, or lists of them, as a vector. The plan does not own it.
Tensor *values_of_list(const Node *node, const char *name, GError **error);
// From a map of buffer_keys.
Tensor *values_of_fill(ts_plan *plan, const Node *node, const Layout *layout, GError **error);
// Takes the tensor, and writes its numbers in the layout. It refuses one that does not fit.
void values_store(const Invocation *invocation, Tensor *tensor, const Layout *layout, char *values,
                  const char *name, Mark mark);
