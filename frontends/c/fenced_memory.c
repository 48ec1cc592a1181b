// A block lies between fences, which are pages that cannot be touched. It ends as near the second
// as its alignment allows. The margins hold a pattern, which shows a write that fell short of a
// fence.
//
//     | fence |   ...   | margin | block | margin | fence |
//
// Linux limits a process's mappings, and the tasks' stacks need most of them. So once a plan has
// many blocks, the next come from the heap, with margins only.
#include "frontends/c/fenced_memory.h"

#include "sim/arithmetic.h"
#include "sim/host_memory.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FENCE_BYTES = 4 << 20, MOST_FENCED_BLOCKS = 2048 };
enum { ALIGNMENT = 16, MARGIN_BYTES = 64, PATTERN = 0xa5 };

typedef struct {
    int64_t count;
    size_t size;
    unsigned char *start, *end, *margin_end;
    unsigned char *room;  // all that was allocated for it
    size_t mapping_bytes; // 0 if that is on the heap
} Block;

struct FencedMemory {
    GArray *blocks;
    size_t mapped_bytes;
    char overrun[200];
};

static void clear_block(void *pointer) {
    Block *block = pointer;
    if (block->mapping_bytes)
        munmap(block->room, block->mapping_bytes);
    else
        g_free(block->room);
}

FencedMemory *fenced_memory_new(void) {
    FencedMemory *memory = g_new0(FencedMemory, 1);
    memory->blocks = g_array_new(false, false, sizeof(Block));
    g_array_set_clear_func(memory->blocks, clear_block);
    return memory;
}

void fenced_memory_free(FencedMemory *memory) {
    g_array_unref(memory->blocks);
    g_free(memory);
}

static bool place_between_fences(Block *block, size_t bytes) {
    size_t aligned = (size_t)round_up((int64_t)bytes, ALIGNMENT);
    size_t open = (size_t)round_up((int64_t)aligned + MARGIN_BYTES, sysconf(_SC_PAGESIZE));
    size_t whole = FENCE_BYTES + open + FENCE_BYTES;
    unsigned char *room = mmap(NULL, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    if (mprotect(room + FENCE_BYTES, open, PROT_READ | PROT_WRITE) != 0) {
        munmap(room, whole);
        return false;
    }
    block->room = room;
    block->mapping_bytes = whole;
    block->margin_end = room + FENCE_BYTES + open;
    block->start = block->margin_end - aligned;
    return true;
}

static bool place_on_heap(Block *block, size_t bytes) {
    block->room = host_memory_take(MARGIN_BYTES + bytes + MARGIN_BYTES, 1);
    if (!block->room)
        return false;
    block->start = block->room + MARGIN_BYTES;
    block->margin_end = block->start + bytes + MARGIN_BYTES;
    return true;
}

void *fenced_memory_take(FencedMemory *memory, int64_t count, size_t size) {
    size_t bytes;
    if (count < 0 || !g_size_checked_mul(&bytes, (size_t)count, size) || bytes > SIZE_MAX / 4 ||
        !host_memory_has_room(memory->mapped_bytes + bytes))
        return NULL;
    Block block = {.count = count, .size = size};
    if (memory->blocks->len < MOST_FENCED_BLOCKS && place_between_fences(&block, bytes))
        memory->mapped_bytes += bytes;
    else if (!place_on_heap(&block, bytes))
        return NULL;
    block.end = block.start + bytes;
    memset(block.start - MARGIN_BYTES, PATTERN, MARGIN_BYTES);
    memset(block.end, PATTERN, (size_t)(block.margin_end - block.end));
    g_array_append_val(memory->blocks, block);
    return block.start;
}

static const unsigned char *first_change(const unsigned char *from, const unsigned char *to) {
    while (from < to && *from == PATTERN)
        from++;
    return from < to ? from : NULL;
}

// A byte outside the block that was touched, or NULL.
static const unsigned char *stray_byte(const Block *block, const unsigned char *address) {
    const unsigned char *after = first_change(block->end, block->margin_end);
    if (after)
        return after;
    if ((uintptr_t)address - (uintptr_t)block->room < block->mapping_bytes)
        return address;
    return first_change(block->start - MARGIN_BYTES, block->start);
}

const char *fenced_memory_overrun(FencedMemory *memory, const void *address) {
    for (guint i = 0; i < memory->blocks->len; i++) {
        const Block *block = &g_array_index(memory->blocks, Block, i);
        const unsigned char *stray = stray_byte(block, address);
        if (!stray)
            continue;
        g_snprintf(memory->overrun, sizeof memory->overrun,
                   "overran a block from ts_host_memory: it touched byte %td of %" PRId64
                   " x %zu bytes",
                   stray - block->start, block->count, block->size);
        return memory->overrun;
    }
    return NULL;
}
