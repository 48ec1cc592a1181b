// A function that runs on a guarded stack of its own, and can be suspended.
#pragma once

#include <stdbool.h>

typedef struct Fiber Fiber;

enum { FIBER_STACK_BYTES = 512 * 1024 };

// NULL if the host has no room. `colour` staggers stacks, so that they use different cache sets.
Fiber *fiber_new(void (*body)(void *argument), void *argument, int colour);
void fiber_free(Fiber *fiber);

// Runs the fiber until it suspends itself (true) or its body returns (false).
bool fiber_resume(Fiber *fiber);
void fiber_suspend(Fiber *fiber);
