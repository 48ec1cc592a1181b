// A semaphore: a count in one task's scratchpad, which any task can raise without waiting.
#pragma once

#include "models/pe/pe.h"

ts_semaphore *semaphore_new(const char *name, ts_task *owner);
void semaphore_free(ts_semaphore *semaphore);
// In a turn or an event: a raise that reaches it at that cycle.
void semaphore_deliver(ts_semaphore *semaphore, Cycle arrival);
