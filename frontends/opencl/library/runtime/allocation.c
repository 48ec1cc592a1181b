// malloc and new. The device keeps the heap's records, and a lock in the scratchpad guards them.
#include "frontends/opencl/library/runtime/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char heap __asm__("heap block") __attribute__((section("tilesim_blocks")));
static Lock heap_lock;

// A pointer to a block has an offset of 0, and so any alignment.
void *malloc(size_t bytes) {
    lock_take(&heap_lock, WAIT_LOCK);
    void *block = device_allocate(&heap, bytes);
    lock_release(&heap_lock);
    return block;
}

void free(void *block) {
    if (!block)
        return;
    lock_take(&heap_lock, WAIT_LOCK);
    device_release(&heap, block);
    lock_release(&heap_lock);
}

void *calloc(size_t count, size_t size) {
    size_t bytes;
    void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

NOT_INLINED void *realloc(void *old, size_t bytes) {
    size_t old_bytes = old ? device_block_bytes(&heap, old) : 0;
    void *block = malloc(bytes);
    if (!block)
        return NULL;
    if (old)
        memcpy(block, old, bytes < old_bytes ? bytes : old_bytes);
    free(old);
    return block;
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    return malloc(bytes);
}

void *memalign(size_t alignment, size_t bytes) {
    return malloc(bytes);
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    *block = malloc(bytes);
    return *block ? 0 : ENOMEM;
}

static void *new_or_fault(size_t bytes) {
    void *block = malloc(bytes);
    if (!block)
        device_fault("new finds no room in the cluster's heap, of 64 MiB (std::bad_alloc)");
    return block;
}

// An operator of one object and of an array, by the parameters in its mangled name.
#define NEW(name, mangled, allocate, ...)                                                          \
    void *name(size_t bytes, ##__VA_ARGS__) __asm__("_Znwm" mangled);                              \
    void *name##_array(size_t bytes, ##__VA_ARGS__) __asm__("_Znam" mangled);                      \
    void *name(size_t bytes, ##__VA_ARGS__) {                                                      \
        return allocate(bytes);                                                                    \
    }                                                                                              \
    void *name##_array(size_t bytes, ##__VA_ARGS__) {                                              \
        return allocate(bytes);                                                                    \
    }
#define DELETE(name, mangled, ...)                                                                 \
    void name(void *block, ##__VA_ARGS__) __asm__("_ZdlPv" mangled);                               \
    void name##_array(void *block, ##__VA_ARGS__) __asm__("_ZdaPv" mangled);                       \
    void name(void *block, ##__VA_ARGS__) {                                                        \
        free(block);                                                                               \
    }                                                                                              \
    void name##_array(void *block, ##__VA_ARGS__) {                                                \
        free(block);                                                                               \
    }

NEW(new_plain, "", new_or_fault)
NEW(new_aligned, "St11align_val_t", new_or_fault, size_t alignment)
NEW(new_nothrow, "RKSt9nothrow_t", malloc, const void *nothrow)
DELETE(delete_plain, "")
DELETE(delete_sized, "m", size_t bytes)
DELETE(delete_aligned, "St11align_val_t", size_t alignment)
DELETE(delete_sized_aligned, "mSt11align_val_t", size_t bytes, size_t alignment)
DELETE(delete_nothrow, "RKSt9nothrow_t", const void *nothrow)

const char std_nothrow __asm__("_ZSt7nothrow") = 0;
