// What C and OpenCL kernels share: the checks on a user's file, and loading what was built from it.
#pragma once

#include "sim/engine/snapshot.h"

// By its name's ending.
bool source_is_cplusplus(const char *path);
// The text. Refuses a file that cannot be read, and C++, OpenMP and Pthreads by name.
char *source_read(const char *path, GError **error);
bool source_expect_supported(const char *path, GError **error);
// For a file that is linked to an OpenCL kernel, which may have all three.
bool source_expect_readable(const char *path, GError **error);
// Loads the kernel.so in a build's folder, for good.
void *source_open(const char *folder, GError **error);
// Adds the static variables of all that have been loaded, in which OpenCL code may keep state.
void source_snapshot_statics(Snapshot *snapshot);
