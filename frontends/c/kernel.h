// `kernel: mine.c`.
#pragma once

#include "models/include/tilesim.h"
#include "sim/error.h"

// A regular expression that finds the ending of such a file's name.
#define C_FILE "\\.[cC]$"

// Compiles the file, unless the cache has it, and loads it. The descriptor's name is the path, and
// its functions are guarded.
const ts_kernel *c_kernel_load(const char *path, GError **error);
// The code stays loaded, since settings and reports may still point at its texts.
void c_kernel_free(const ts_kernel *kernel);
