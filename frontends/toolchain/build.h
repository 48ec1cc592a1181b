// Compiles users' source code once, and keeps the results in $XDG_CACHE_HOME/tilesim.
#pragma once

#include "frontends/toolchain/dependencies.h"
#include "frontends/toolchain/tools.h"

typedef struct {
    char *folder; // where the steps run, and leave their files
    Dependencies *dependencies;
    GString *warnings; // of the steps so far
} Build;

typedef bool (*Recipe)(Build *build, const void *context, GError **error);

// The folder that holds what the recipe made. The recipe runs unless it has run before with the
// same `key`, the same tools and the same dependencies. The key ends with NULL, and names the
// recipe, its sources and its options. The folder never changes, and processes may ask for the same
// one at once.
char *build_cached(const char *const *key, Recipe recipe, const void *context, GError **error);

// Runs a compiler on one source file, and notes its dependencies. Arguments end with NULL, and
// give each folder of the include path in one word, as -I/FOLDER.
bool build_compile(Build *build, Tool compiler, const char *const *arguments, GError **error);
// Any other step.
bool build_run(Build *build, Tool tool, const char *const *arguments, GError **error);
// These put a file in the folder.
bool build_write(Build *build, const char *name, const char *text, GError **error);
bool build_write_bytes(Build *build, const char *name, GBytes *bytes, GError **error);
// These read one from the folder that build_cached has returned.
GBytes *build_read(const char *folder, const char *name, GError **error);
char *build_read_text(const char *folder, const char *name, GError **error);

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
