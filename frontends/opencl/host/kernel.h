// `kernel: mine.cl`.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// A regular expression that finds the ending of such a file's name.
#define OPENCL_FILE "\\.[oO]?[cC][lL]$"

// What all such kernels have in common: their keys.
extern const ts_kernel opencl_kernel;

// The descriptor, with a port for each name in the stage's `inputs` and `outputs`. It is compiled
// when it is planned, and never freed.
const ts_kernel *opencl_kernel_of(const char *path, const Node *stage);
