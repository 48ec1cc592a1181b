// The fortified siglongjmp refuses to jump from the signal stack to a task's.
#undef _FORTIFY_SOURCE

#include "frontends/c/crash_guard.h"

#include "sim/engine/fiber.h"

#include <glib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 4, SIGNAL_STACK_BYTES = 256 * 1024, GUARD_BYTES = 64 * 1024 };

typedef struct {
    uintptr_t top; // of the part of the stack that the function uses
    sigjmp_buf escape;
    const int64_t *clock;
    int64_t last_reading, ticks, most_ticks;
} Call;

// Signal handlers can reach nothing else. `calls` is NULL in a thread that is not guarded. A call
// whose task was dropped after a fault stays in the list until its stack is used again.
static _Thread_local GPtrArray *calls;
static _Thread_local Call *main_call;
static _Thread_local volatile sig_atomic_t is_changing;
static _Thread_local pid_t timed_process;
static struct sigaction earlier[NSIG];

static uintptr_t stack_pointer(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return (uintptr_t)context->uc_mcontext.sp;
#endif
}

// The latest is the one in use.
static Call *call_at(uintptr_t place) {
    for (guint i = calls->len; i-- > 0;) {
        Call *call = calls->pdata[i];
        if (place <= call->top && call->top - place < FIBER_STACK_BYTES + GUARD_BYTES / 2)
            return call;
    }
    return NULL;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)info;
    Call *call = main_call;
    if (!call && calls && !is_changing)
        call = call_at(stack_pointer(context));
    if (number != SIGVTALRM && !call) {
        sigaction(number, &earlier[number], NULL);
        raise(number);
    }
    if (!call)
        return;
    int64_t reading = call->clock ? *call->clock : 0;
    call->ticks = reading == call->last_reading ? call->ticks + 1 : 0;
    call->last_reading = reading;
    if (number != SIGVTALRM || call->ticks > call->most_ticks)
        siglongjmp(call->escape, number);
}

void crash_guard_install(void) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGVTALRM};
    static char stack[SIGNAL_STACK_BYTES];
    calls = g_ptr_array_new_with_free_func(g_free);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, &earlier[numbers[i]]);
}

// A forked worker inherits the handlers, but not the timer.
static void start_timer(void) {
    if (timed_process == getpid())
        return;
    timed_process = getpid();
    struct timeval tick = {0, 1000000 / TICKS_PER_SECOND};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

static const char *meaning_of(int signal_number) {
    switch (signal_number) {
    case SIGVTALRM:
        return "seems never to end: it has gone past its limit of CPU time, with no simulated "
               "cycle";
    case SIGABRT:
        return "crashed (it aborted, failed an assertion or called exit)";
    case SIGFPE:
        return "crashed (an integer division by zero)";
    case SIGSEGV:
    case SIGBUS:
        return "crashed (a bad pointer, or more than 512 KiB of a task's stack)";
    default:
        return "crashed (an illegal instruction)";
    }
}

const char *crash_guard_call(void (*function)(void *argument), void *argument, const int64_t *clock,
                             double seconds) {
    if (!calls) {
        function(argument);
        return NULL;
    }
    start_timer();
    is_changing = true;
    Call *call = g_new(Call, 1);
    *call = (Call){(uintptr_t)__builtin_frame_address(0), .clock = clock,
                   .most_ticks = (int64_t)(seconds * TICKS_PER_SECOND)};
    for (guint i = calls->len; clock && i-- > 0;)
        if (labs((long)(((Call *)calls->pdata[i])->top - call->top)) < GUARD_BYTES)
            g_ptr_array_remove_index(calls, i);
    g_ptr_array_add(calls, call);
    int number = sigsetjmp(call->escape, true);
    if (!number) {
        main_call = clock ? NULL : call;
        is_changing = false;
        function(argument);
    }
    is_changing = true;
    main_call = NULL;
    g_ptr_array_remove(calls, call);
    is_changing = false;
    return number ? meaning_of(number) : NULL;
}

void tilesim_exit(int status) {
    (void)status;
    abort();
}
