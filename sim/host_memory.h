// Memory whose size comes from the user.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the host can hold that much, beside all that the process has on its heap.
bool host_memory_has_room(size_t bytes);
// Zeroed, for g_free. NULL if the host cannot hold it beside all that the process already has.
// Linux would grant it all the same, and kill the process when it came to be used.
void *host_memory_take(size_t count, size_t size);
