#include "sim/engine/fiber.h"

#include "sim/arithmetic.h"

#include <glib.h>

// Defined only when AddressSanitizer is linked in.
// NOLINTBEGIN(*-reserved-*identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **save, const void *bottom,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *save, const void **bottom,
                                                           size_t *size);
__attribute__((weak)) void __asan_unpoison_memory_region(uintptr_t start, size_t size);
// NOLINTEND(*-reserved-*identifier)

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

Fiber *fiber_new(Stacks *stacks, void (*body)(void *argument), void *argument, int colour) {
    // Few enough that a shallow task keeps to one page.
    enum { COLOURS = 16 };
    char *stack = stacks_take(stacks);
    if (!stack)
        return NULL;
    size_t bytes = STACK_BYTES - (size_t)(colour % COLOURS) * HOST_LINE_BYTES;
    Fiber *fiber = g_new(Fiber, 1);
    *fiber = (Fiber){
        .is_sanitized = __sanitizer_start_switch_fiber != NULL,
        .body = body,
        .argument = argument,
        .stacks = stacks,
        .stack = stack,
        .inside_stack = stack,
        .inside_stack_bytes = bytes,
    };
    stack_prepare(&fiber->inside, stack, bytes, enter);
    return fiber;
}

void fiber_forget_frames(uintptr_t bottom, size_t bytes) {
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(bottom, bytes);
}

void fiber_free(Fiber *fiber) {
    if (!fiber)
        return;
    fiber_forget_frames((uintptr_t)fiber->stack, STACK_BYTES);
    stacks_give_back(fiber->stacks, fiber->stack);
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
