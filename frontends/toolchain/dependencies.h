// What a build's results depend on, apart from its tools and options.
#pragma once

#include "sim/error.h"

// Both are sets of absolute paths.
typedef struct {
    GHashTable *files; // that compilers have read: the sources, and every header
    // Where a compiler may have looked for a header. One that appears there may hide another, or
    // change the answer of __has_include.
    GHashTable *places;
} Dependencies;

Dependencies *dependencies_new(void);
void dependencies_free(Dependencies *dependencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependencies, dependencies_free)

// Adds those of one compiler's run, from its arguments and the make rule that it wrote. Files in
// `own_folder` were made by the build, and are left out.
void dependencies_add(Dependencies *dependencies, const char *const *arguments, const char *rule,
                      const char *own_folder);
// The environment's part of the include path, as folders with colons between.
char *dependencies_path_from_environment(void);

// The paths of a set, in order, and then NULL. They still belong to the set.
const char **dependencies_sorted(GHashTable *set);
bool dependencies_write(const Dependencies *dependencies, const char *path, GError **error);
// NULL if there is no such file.
Dependencies *dependencies_read(const char *path);
