// The values that `problem.args` gives an argument.
#pragma once

#include "models/plan/arguments.h"

// Of an argument that is a map: a global buffer, or local memory.
extern const Parameter buffer_keys[], local_keys[];

// A number, or lists of them, as a vector. The plan does not own it.
Tensor *values_of_list(const Node *node, const char *name, GError **error);
// From a map of buffer_keys.
Tensor *values_of_fill(ts_plan *plan, const Node *node, const Layout *layout, GError **error);
// A vector of three takes the room of four. Values of this shape have the fourth unless their last
// axis says not. Returns a new reference.
Layout *values_fit_layout(Layout *layout, const Shape *shape);

// Whether it is a vector of three, such as float3, which takes the room of four.
bool values_are_padded_triples(const Layout *layout);
// Whether the innermost lists all have that many numbers.
bool values_come_in_lists_of(const Node *node, guint length);
