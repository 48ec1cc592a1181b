// A kernel's `problem` and `mapping` keys, as settings.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/settings.h"

// At their defaults. They fail only if the kernel's own table is wrong.
Settings *keys_of_problem(const ts_kernel *kernel, Mark mark, GError **error);
// With the keys that every mapping has.
Settings *keys_of_mapping(const ts_kernel *kernel, Mark mark, GError **error);

// Of "problem.n", say. It refuses the plan if the key is unknown, or has no value.
const Value *keys_value(ts_plan *plan, const char *key);

// Gives each key that has no value, and follows another, that one's value.
void keys_follow(Settings *settings);
