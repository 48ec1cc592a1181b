// Host memory for a user's kernel, in which an overrun is found and harms nothing else.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct FencedMemory FencedMemory;

FencedMemory *fenced_memory_new(void);
void fenced_memory_free(FencedMemory *memory);

// Zeroed. NULL if the count is negative, or the host cannot hold it.
void *fenced_memory_take(FencedMemory *memory, int64_t count, size_t size);

// "overran ...", if `address` is in a block's fence or a block's margin has been written to, and
// otherwise NULL. The address may be NULL. The text lasts until the next call.
const char *fenced_memory_overrun(FencedMemory *memory, const void *address);
