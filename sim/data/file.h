// Whole files in and out.
#pragma once

#include "sim/error.h"

#include <stdio.h>

// A file that cannot be read, or is larger than `max_bytes`, is bad input.
GBytes *file_read(const char *path, size_t max_bytes, GError **error);

// A file that appears whole, on output_commit, or not at all. Until then it has no name, so not
// even a kill leaves anything behind. A device or a pipe is written in place.
typedef struct {
    FILE *stream;
    char *path;
    bool in_place;
    char *temporary; // only on file systems that cannot hold a file without a name
} Output;

Output *output_open(const char *path, GError **error);
bool output_commit(Output *output, GError **error);
// Drops whatever has not been committed.
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

bool file_write(const char *path, const void *data, size_t bytes, GError **error);
// Whether both exist and are one file, under whatever names.
bool file_is_same(const char *a, const char *b);
