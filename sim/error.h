// Errors carry the exit status that they should end the program with.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STATUS_DONE,
    STATUS_CHECK_FAILED,
    STATUS_BAD_INPUT,
    STATUS_PROGRAM_FAULT,
    STATUS_HOST_FAULT,
} Status;

// Sets *error, with `status` as its code. Returns false, so that callers can return it.
bool error_set(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Puts "PATH: " in front of an error, or "PATH:" if it starts with "LINE:". Returns false.
bool error_name_file(GError **error, const char *path);

// Adds to the end of an error that is already set. Returns false.
bool error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// " (did you mean 'x'?)" if a name is near `word`, else " (known: a, b)". `names` ends with NULL.
char *error_hint(const char *word, const char *const *names);
