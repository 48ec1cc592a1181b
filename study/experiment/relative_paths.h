// A resolved experiment has absolute paths. One that is saved should move with its folder.
#pragma once

#include "sim/config/node.h"

// A copy whose paths are relative to the file that it is to be saved as.
json_t *experiment_with_relative_paths(const json_t *resolved, const char *destination);
// The machine as it was written, but with the file that it names found from `destination`.
json_t *machine_with_relative_path(const Node *machine, const char *destination);
