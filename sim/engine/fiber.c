// The fortified _longjmp refuses to jump to another stack.
#undef _FORTIFY_SOURCE

#include "sim/engine/fiber.h"

#include <glib.h>
#include <setjmp.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

// Defined only when AddressSanitizer is linked in, which must hear of every change of stack.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **save, const void *bottom,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *save, const void **bottom,
                                                           size_t *size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

// The compiler's own pair saves three words, and is not slowed by the sanitizers' interceptors.
#if defined(__x86_64__)
typedef void *Jump[5];
#define SAVE(jump) __builtin_setjmp(jump)
#define RESTORE(jump) __builtin_longjmp(jump, 1)
#else
typedef jmp_buf Jump;
#define SAVE(jump) _setjmp(jump)
#define RESTORE(jump) _longjmp(jump, 1)
#endif

// For frames that are left by a jump, and so would stay poisoned.
#define SWITCHES_STACKS __attribute__((no_sanitize_address, noinline))

SWITCHES_STACKS _Noreturn static void go_to(Jump jump) {
    RESTORE(jump);
}

enum { GUARD_BYTES = 64 * 1024, MAPPING_BYTES = GUARD_BYTES + FIBER_STACK_BYTES };

struct Fiber {
    Jump inside, outside;
    bool started, finished;
    void (*body)(void *argument);
    void *argument;
    char *mapping;
    size_t stack_bytes;
    const void *outside_stack;
    size_t outside_stack_bytes;
};

static void leave_stack(void **save, const void *bottom, size_t size) {
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(save, bottom, size);
}

static void enter_stack(void *save, const void **previous_bottom, size_t *previous_size) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(save, previous_bottom, previous_size);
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
    fiber->body = body;
    fiber->argument = argument;
    fiber->mapping = mapping;
    fiber->stack_bytes = FIBER_STACK_BYTES - (size_t)(colour % 32) * 128;
    return fiber;
}

void fiber_free(Fiber *fiber) {
    if (!fiber)
        return;
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(fiber->mapping, MAPPING_BYTES);
    munmap(fiber->mapping, MAPPING_BYTES);
    g_free(fiber);
}

// makecontext passes only ints.
SWITCHES_STACKS static void enter(unsigned high, unsigned low) {
    Fiber *fiber = (Fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    enter_stack(NULL, &fiber->outside_stack, &fiber->outside_stack_bytes);
    fiber->body(fiber->argument);
    fiber->finished = true;
    leave_stack(NULL, fiber->outside_stack, fiber->outside_stack_bytes);
    go_to(fiber->outside);
}

SWITCHES_STACKS static void start(Fiber *fiber) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack =
        (stack_t){.ss_sp = fiber->mapping + GUARD_BYTES, .ss_size = fiber->stack_bytes};
    context.uc_link = NULL;
    uint64_t address = (uintptr_t)fiber;
    makecontext(&context, (void (*)(void))enter, 2, (unsigned)(address >> 32), (unsigned)address);
    fiber->started = true;
    setcontext(&context);
}

SWITCHES_STACKS bool fiber_resume(Fiber *fiber) {
    void *saved = NULL;
    if (!SAVE(fiber->outside)) {
        leave_stack(&saved, fiber->mapping + GUARD_BYTES, fiber->stack_bytes);
        if (fiber->started)
            go_to(fiber->inside);
        start(fiber);
    }
    enter_stack(saved, NULL, NULL);
    return !fiber->finished;
}

SWITCHES_STACKS void fiber_suspend(Fiber *fiber) {
    void *saved = NULL;
    if (!SAVE(fiber->inside)) {
        leave_stack(&saved, fiber->outside_stack, fiber->outside_stack_bytes);
        go_to(fiber->outside);
    }
    enter_stack(saved, &fiber->outside_stack, &fiber->outside_stack_bytes);
}
