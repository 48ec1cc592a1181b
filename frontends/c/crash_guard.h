// Turns a crash, an exit, an endless loop or an endless wait in a user's code into a return. It
// protects nothing: the code runs in this process, with the user's rights.
//
// That takes signals, which belong to the program and not to a library. So only an exit is caught
// until the program asks, and the rest then only in the thread that asked.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Ends the program with this message. It is called in a signal handler, or during exit.
typedef void LastResort(const char *message);

// Sets the process's handlers for crashes, for SIGVTALRM and for exit. Call it once. `last_resort`,
// which may be NULL, is for what cannot become a return: a crash outside any call once a user's
// code is loaded, or an exit from within the C library.
void crash_guard_install(LastResort *last_resort);
// Names the file whose code is about to be loaded, for those messages.
void crash_guard_suspect(const char *path);

typedef struct {
    const char *cause;   // what the function did, as "crashed (...)"; NULL if it returned
    const void *address; // that it could not reach, or NULL
    bool is_endless;     // it was stopped at its limit of time
} Crash;

// The function is stopped after that many seconds of CPU time in which *clock has not changed, or
// if it is found asleep or blocked after that long without progress. Without a clock it runs on the
// main stack; with one, on a task's, and it may be suspended.
Crash crash_guard_call(void (*function)(void *argument), void *argument, const int64_t *clock,
                       double seconds);

// Ends the call that it is called from, with this cause. If there is none, it returns.
void crash_guard_stop(const char *cause);
