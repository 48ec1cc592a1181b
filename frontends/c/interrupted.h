// What a thread was doing when a signal came, from the context that its handler is given.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

uintptr_t interrupted_stack_pointer(const ucontext_t *context);
// Whether it was asleep or blocked in a system call. A write does not count, since it waits only
// for whoever reads the output. The handler must have SA_RESTART.
bool interrupted_a_wait(const ucontext_t *context);
