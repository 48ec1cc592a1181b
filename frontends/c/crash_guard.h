// Turns a crash or an endless loop in a user's code into a return. It protects nothing: the code
// runs in this process, with the user's rights.
//
// That takes signals, which belong to the program and not to a library. So nothing is guarded until
// the program asks, and then only in the thread that asked.
#pragma once

#include <stdint.h>

// Sets the process's handlers for crashes and for SIGVTALRM. Call it once.
void crash_guard_install(void);

// Returns NULL if the function returns, and otherwise what it did: "crashed (...)". It is stopped
// after that many seconds of CPU time in which *clock has not changed. Without a clock it runs on
// the main stack; with one, on a task's, and it may be suspended.
const char *crash_guard_call(void (*function)(void *argument), void *argument, const int64_t *clock,
                             double seconds);

// What a kernel gets for `exit`.
_Noreturn void tilesim_exit(int status);
