// What wrappers.c calls in the program that has loaded it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

struct ts_plan;

// ts_host_memory, in which an overrun is caught.
void *c_kernel_hook_host_memory(struct ts_plan *plan, int64_t count, size_t size);
// The kernel is about to end the process. That becomes a fault.
void c_kernel_hook_end(const char *cause);

#pragma GCC visibility pop
