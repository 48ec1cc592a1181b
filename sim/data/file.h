// Files in and out. No output may replace a file that the command has read: see used_files.h.
#pragma once

#include "sim/error.h"

#include <stdint.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

// A file that cannot be read, or is larger than `max_bytes`, is bad input.
GBytes *file_read(const char *path, size_t max_bytes, GError **error);

// The same, of all that is left on standard input.
GBytes *file_read_standard_input(size_t max_bytes, GError **error);
#define STANDARD_INPUT_NAME "<stdin>"

// To read a file in parts. The stream can seek, since a pipe is first copied to a temporary file.
FILE *file_open(const char *path, GError **error);
// Leaves the stream at its start.
int64_t file_size(FILE *stream);

// Before the work that makes an output: refuses a path that cannot be written, or that is in use.
// From then on the command cannot read that file.
bool output_reserve(const char *path, GError **error);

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
// The path of a file whose folder exists, as another file would name it: relative to that one's
// folder, if they have a folder in common.
char *file_path_from(const char *path, const char *other);
// A file, or a folder with all that it holds.
void file_remove_all(const char *path);
