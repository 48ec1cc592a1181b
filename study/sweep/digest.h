// What tells one sweep from another.
#pragma once

#include "study/sweep/points.h"

typedef struct {
    char hex[17];
} Digest;

// Of the release, the experiment, its points and the contents of every file that they lead to. It
// does not depend on where the files are. Adds the paths of those files to the set `files`.
Digest digest_of_sweep(const Points *points, GHashTable *files);
// Of a file's bytes. One that cannot be read counts as empty.
Digest digest_of_file(const char *path);
