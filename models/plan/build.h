// Makes a plan from a kernel and its keys.
#pragma once

#include "models/plan/plan.h"

// The nodes, either of which may be NULL, and the machine must outlive the plan.
ts_plan *plan_new(const ts_kernel *kernel, Mark mark, Machine *machine, const Node *problem,
                  const Node *mapping, uint64_t seed, GError **error);
// Free the engine first.
void plan_free(ts_plan *plan);

// Settles the sizes and the style, and has the kernel make its tasks.
bool plan_build(ts_plan *plan, GError **error);
