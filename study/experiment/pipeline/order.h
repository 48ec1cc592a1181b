// The list under `stages` as a graph: the stages' names, and who reads whom.
#pragma once

#include "sim/config/node.h"

// The stages' maps, each after those that it reads and otherwise as listed. Refuses a name that is
// missing or repeated, a `from` that names no stage, and a cycle.
GPtrArray *order_stages(const Node *list, GError **error);

// Its `name`, or else its `kernel`. It is not NULL for a map that order_stages has accepted.
const char *order_name_of(const Node *stage);
// Whether `from` is the stage's name, alone or with a dot and more.
bool order_refers_to(const Node *from, const char *name);
