// For a program of tilesim's own, which may do to its process what a library may not.
#pragma once

#include "sim/error.h"

// Tells of a failure after which the program cannot go on. It may be called in a signal handler,
// with a damaged heap.
typedef void LastWords(const char *message, Status status);

// Guards users' kernels, and has whatever cannot become an error end the program with a message
// and a status. `last_words` is called just before that.
void process_set_up(LastWords *last_words);
