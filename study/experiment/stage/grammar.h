// The keys of an experiment file, but for those of machines and kernels. Each table ends with {0}.
#pragma once

#include "sim/config/parameter.h"

extern const Parameter experiment_keys[];
// A pipeline's stages have both of these. An experiment with one kernel has only the first.
extern const Parameter kernel_keys[], stage_keys[];
// How a file is read. An input takes input_keys too, and an output's `expect` only these.
extern const Parameter data_keys[];
extern const Parameter input_keys[], output_keys[];
// The two rules for a swept key's values.
extern const Parameter range_keys[], follower_keys[];
// A signal has `signal`, and the keys of that kind.
extern const Parameter signal_keys[];
