#include "sim/engine/stacks.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/mman.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

enum {
    GUARD_BYTES = 64 * 1024,
    PITCH_BYTES = GUARD_BYTES + STACK_BYTES,
    SLAB_STACKS = 64,
    SLAB_BYTES = SLAB_STACKS * PITCH_BYTES,
};

struct Stacks {
    GPtrArray *slabs, *spare;
    size_t untaken; // of the newest slab
};

static void unmap_slab(void *slab) {
    munmap(slab, SLAB_BYTES);
}

Stacks *stacks_new(void) {
    Stacks *stacks = g_rc_box_new(Stacks);
    *stacks = (Stacks){g_ptr_array_new_with_free_func(unmap_slab), .spare = g_ptr_array_new()};
    return stacks;
}

static void clear(void *pointer) {
    Stacks *stacks = pointer;
    g_ptr_array_unref(stacks->slabs);
    g_ptr_array_unref(stacks->spare);
}

void stacks_release(Stacks *stacks) {
    g_rc_box_release_full(stacks, clear);
}

static bool add_slab(Stacks *stacks) {
    char *slab = mmap(NULL, SLAB_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slab == MAP_FAILED)
        return false;
    // Only the top of each stack is ever touched.
    madvise(slab, SLAB_BYTES, MADV_NOHUGEPAGE);
    g_ptr_array_add(stacks->slabs, slab);
    stacks->untaken = SLAB_STACKS;
    return true;
}

// Since Linux 6.13 a guard need not split the mapping, which is several times as fast.
static bool guard(char *start) {
    return madvise(start, GUARD_BYTES, MADV_GUARD_INSTALL) == 0 ||
           mprotect(start, GUARD_BYTES, PROT_NONE) == 0;
}

static char *take_unused(Stacks *stacks) {
    if (!stacks->untaken && !add_slab(stacks))
        return NULL;
    char *slab = stacks->slabs->pdata[stacks->slabs->len - 1];
    char *start = slab + --stacks->untaken * PITCH_BYTES;
    return guard(start) ? start + GUARD_BYTES : NULL;
}

char *stacks_take(Stacks *stacks) {
    GPtrArray *spare = stacks->spare;
    char *stack = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : take_unused(stacks);
    if (stack)
        g_rc_box_acquire(stacks);
    return stack;
}

void stacks_give_back(Stacks *stacks, char *stack) {
    g_ptr_array_add(stacks->spare, stack);
    stacks_release(stacks);
}
