#include "sim/arena.h"

#include "sim/arithmetic.h"

#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, LARGE_BYTES = 128 << 10 };

// Blocks double, so that a small run stays small. They are aligned here, because glibc does not
// reuse the room that its own aligned blocks leave.
static void add_block(Arena *arena, size_t least_bytes) {
    size_t bytes = MAX(least_bytes, MIN(2 * arena->block_bytes, HUGE_PAGE_BYTES));
    size_t alignment = bytes == HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : HOST_LINE_BYTES;
    char *block = g_malloc(bytes + alignment), *start = block + -(uintptr_t)block % alignment;
    if (alignment == HUGE_PAGE_BYTES)
        madvise(start, bytes, MADV_HUGEPAGE);
    *arena = (Arena){g_slist_prepend(arena->blocks, block), start, bytes, 0};
}

// Its pages cost nothing until they are touched.
static void *take_large(Arena *arena, size_t bytes) {
    char *block = g_malloc0(bytes + HOST_LINE_BYTES);
    arena->blocks = g_slist_prepend(arena->blocks, block);
    return block + -(uintptr_t)block % HOST_LINE_BYTES;
}

void *arena_take(Arena *arena, size_t bytes) {
    bytes = (size_t)round_up(MAX((int64_t)bytes, 1), HOST_LINE_BYTES);
    if (bytes >= LARGE_BYTES)
        return take_large(arena, bytes);
    if (bytes > arena->block_bytes - arena->used_bytes)
        add_block(arena, bytes);
    char *taken = arena->start + arena->used_bytes;
    arena->used_bytes += bytes;
    return memset(taken, 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    return memcpy(arena_take(arena, bytes), data, bytes);
}

void arena_clear(Arena *arena) {
    g_slist_free_full(arena->blocks, g_free);
    *arena = (Arena){0};
}
