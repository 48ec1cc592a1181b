// `kernel: mine.cl`.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// A regular expression that finds the ending of such a file's name.
#define OPENCL_FILE "\\.[oO]?[cC][lL]$"

// What all such kernels have in common: their keys.
extern const ts_kernel opencl_kernel;
extern const struct ts_driver opencl_keys;

// The descriptor, with an argument for each name in the stage's `inputs` and `outputs`. It is
// compiled when it is first planned.
const ts_kernel *opencl_kernel_new(const char *path, const Node *stage);
void opencl_kernel_free(const ts_kernel *kernel);
