#include "sim/engine/fiber.h"

#include "sim/arithmetic.h"

#include <glib.h>
#include <sys/mman.h>

// Defined only when AddressSanitizer is linked in.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **save, const void *bottom,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *save, const void **bottom,
                                                           size_t *size);
__attribute__((weak)) void __asan_unpoison_memory_region(uintptr_t start, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

enum { GUARD_BYTES = 64 * 1024, MAPPING_BYTES = GUARD_BYTES + FIBER_STACK_BYTES };

static void leave_stack(void **save, const void *bottom, size_t size) {
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(save, bottom, size);
}

static void enter_stack(void *save, const void **previous_bottom, size_t *previous_size) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(save, previous_bottom, previous_size);
}

static void enter(StackPlace *outside, StackPlace *inside) {
    Fiber *fiber = CONTAINER_OF(inside, Fiber, inside);
    enter_stack(NULL, &fiber->outside_stack, &fiber->outside_stack_bytes);
    fiber->body(fiber->argument);
    fiber->finished = true;
    leave_stack(NULL, fiber->outside_stack, fiber->outside_stack_bytes);
    stack_switch(inside, outside);
}

Fiber *fiber_new(void (*body)(void *argument), void *argument, int colour) {
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(mapping, MAPPING_BYTES);
        return NULL;
    }
    Fiber *fiber = g_new0(Fiber, 1);
    fiber->mapping = mapping;
    fiber->stack_bytes = FIBER_STACK_BYTES - (size_t)(colour % 32) * 128;
    fiber->is_sanitized = __sanitizer_start_switch_fiber != NULL;
    fiber_restart(fiber, body, argument);
    return fiber;
}

void fiber_forget_frames(uintptr_t bottom, size_t bytes) {
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(bottom, bytes);
}

static void forget_frames(const Fiber *fiber) {
    fiber_forget_frames((uintptr_t)fiber->mapping, MAPPING_BYTES);
}

void fiber_restart(Fiber *fiber, void (*body)(void *argument), void *argument) {
    if (fiber->body)
        forget_frames(fiber);
    fiber->body = body;
    fiber->argument = argument;
    fiber->finished = false;
    fiber->inside_stack = fiber->mapping + GUARD_BYTES;
    fiber->inside_stack_bytes = fiber->stack_bytes;
    stack_prepare(&fiber->inside, fiber->mapping + GUARD_BYTES, fiber->stack_bytes, enter);
}

void fiber_free(Fiber *fiber) {
    if (!fiber)
        return;
    forget_frames(fiber);
    munmap(fiber->mapping, MAPPING_BYTES);
    g_free(fiber);
}

void fiber_resume_sanitized(Fiber *fiber) {
    void *saved = NULL;
    leave_stack(&saved, fiber->inside_stack, fiber->inside_stack_bytes);
    stack_switch(&fiber->outside, &fiber->inside);
    enter_stack(saved, &fiber->inside_stack, &fiber->inside_stack_bytes);
}

__attribute__((noinline)) static void suspend_sanitized(Fiber *fiber) {
    void *saved = NULL;
    leave_stack(&saved, fiber->outside_stack, fiber->outside_stack_bytes);
    stack_switch(&fiber->inside, &fiber->outside);
    enter_stack(saved, &fiber->outside_stack, &fiber->outside_stack_bytes);
}

void fiber_suspend(Fiber *fiber) {
    if (fiber->is_sanitized)
        suspend_sanitized(fiber);
    else
        stack_switch(&fiber->inside, &fiber->outside);
}
