// Memory for what every simulated step touches: tasks, channels, loops and resources. On a large
// fabric they outgrow the host's caches, so they are packed in whole lines, and on huge pages.
#pragma once

#include <glib.h>

enum { HOST_LINE_BYTES = 64 };

// All zeros is an empty arena.
typedef struct {
    GSList *blocks;
    // Of the newest block.
    char *start;
    size_t block_bytes, used_bytes;
} Arena;

// Zeroed, and at the start of a line. It lasts until the arena is cleared.
void *arena_take(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
#define ARENA_COPY(arena, items, count) arena_copy(arena, items, (size_t)(count) * sizeof *(items))
void arena_clear(Arena *arena);
