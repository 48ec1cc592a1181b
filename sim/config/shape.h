// A shape as an experiment writes it: {shape: [3, 4], complex: true}.
#pragma once

#include "sim/config/node.h"
#include "sim/data/tensor.h"

// A list of whole numbers from `least` up, or one such. NULL gives rank 0.
bool shape_read_sizes(const Node *node, const char *name, int least, Shape *shape, GError **error);
// The rank is 0 if the entry has no `shape`.
bool shape_read(const Node *entry, Shape *shape, GError **error);
json_t *shape_sizes_to_json(const Shape *shape);
// Adds the keys, if the rank is not 0. Returns the entry.
json_t *shape_add_to(json_t *entry, const Shape *shape);
