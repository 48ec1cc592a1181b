// Runs a user's program with no input, for a limited time.
#pragma once

#include "sim/error.h"

typedef struct {
    bool is_late; // and so it was killed
    int wait_status;
    char last_words[512]; // the end of its standard error; its standard output is dropped
} ChildEnd;

// The program gets `descriptor` as its `as_descriptor`.
bool child_run(const char *path, int descriptor, int as_descriptor, double seconds, ChildEnd *end,
               GError **error);
