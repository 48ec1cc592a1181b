// The files that are linked to an OpenCL kernel: their options, and how they are compiled.
#pragma once

#include "frontends/opencl/host/sources.h"

OptionReader natives_read_option;
// Refuses a file that cannot be linked.
bool natives_add(Sources *sources, const char *path, GError **error);
// What clang is told of one of the files, up to its path.
GStrv natives_arguments(const Sources *sources, const char *path);
// Adds advice to what clang has said of such a file. Returns false.
bool natives_explain(GError **error);
