// Turns a crash or an endless loop in a user's code into a return. It protects nothing: the code
// runs in this process, with the user's rights.
#pragma once

#include <stdint.h>

// Returns NULL if the function returns, and otherwise what it did: "crashed (...)". It is stopped
// after that many seconds of CPU time in which *clock has not changed. Without a clock it runs on
// the main stack; with one, on a task's, and it may be suspended.
const char *sandbox_call(void (*function)(void *argument), void *argument, const int64_t *clock,
                         double seconds);

// What a kernel gets for `exit`.
_Noreturn void tilesim_exit(int status);
