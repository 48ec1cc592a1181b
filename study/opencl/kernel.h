// `kernel: mine.cl`.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// The descriptor, with a port for each name in the stage's `inputs` and `outputs`. It is compiled
// when it is planned, and never freed.
const ts_kernel *opencl_kernel_of(const char *path, const Node *stage);
