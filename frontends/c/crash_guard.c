// Two timers send SIGVTALRM. One ticks with CPU time, and finds endless loops. The other is an
// alarm in real time, and finds endless waits. It is set back whenever there is progress, because a
// signal would cut a sleep short.

// The fortified siglongjmp refuses to jump from the signal stack to a task's.
#undef _FORTIFY_SOURCE // NOLINT(*-reserved-*identifier)

#include "frontends/c/crash_guard.h"

#include "frontends/c/interrupted.h"
#include "sim/engine/fiber.h"

#include <errno.h>
#include <glib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 4, SIGNAL_STACK_BYTES = 256 * 1024, GUARD_BYTES = 64 * 1024 };

typedef struct {
    uintptr_t top;    // of the part of the stack that the function uses
    uintptr_t bottom; // of that part, on a task's stack, when it was last looked at; or 0
    sigjmp_buf escape;
    const int64_t *clock;
    int64_t last_reading, ticks, most_ticks;
    pid_t process; // of an unguarded one
    Crash crash;
} Call;

// Signal handlers can reach nothing else. `calls` is NULL in a thread that is not guarded. A call
// whose task was dropped after a fault stays in the list until its stack is used again.
static _Thread_local GPtrArray *calls;
static _Thread_local Call *main_call;
static _Thread_local volatile sig_atomic_t is_changing;
static _Thread_local pid_t timed_process;
static _Thread_local timer_t alarm_timer;
static _Thread_local int64_t alarm_ticks;
static struct sigaction earlier[NSIG];
static LastResort *last_resort;
static char stray_crash_message[1024], stray_exit_message[1024];

// Those of all threads that have no guard, since a runtime may pass from one thread to another.
static GMutex unguarded_lock;
static GPtrArray *unguarded_calls;

// The one that is running on a task's stack with this stack pointer, or NULL. The latest is the one
// in use.
static Call *find_call(const GPtrArray *list, uintptr_t place) {
    for (guint i = list ? list->len : 0; i-- > 0;) {
        Call *call = list->pdata[i];
        if (place <= call->top && call->top - place < STACK_BYTES + GUARD_BYTES / 2) {
            call->bottom = place;
            return call;
        }
    }
    return NULL;
}

static void add_call(GPtrArray *list, Call *call) {
    for (guint i = list->len; call->clock && i-- > 0;)
        if (labs((long)(((Call *)list->pdata[i])->top - call->top)) < GUARD_BYTES)
            g_ptr_array_remove_index(list, i);
    g_ptr_array_add(list, call);
}

static Call *call_at(uintptr_t place) {
    return main_call || is_changing ? main_call : find_call(calls, place);
}

// NULL too in a process that the user's code has forked.
static Call *present_call(void) {
    return timed_process == getpid() ? call_at((uintptr_t)__builtin_frame_address(0)) : NULL;
}

static _Noreturn void stop(Call *call, Crash crash) {
    call->crash = crash;
    if (call->bottom)
        fiber_forget_frames(call->bottom, call->top - call->bottom);
    siglongjmp(call->escape, 1);
}

// With no call under way, this turns the alarm off.
static void reset_alarm(void) {
    if (timed_process != getpid())
        return;
    int64_t ticks = calls->len ? alarm_ticks : 0;
    struct timespec delay = {ticks / TICKS_PER_SECOND,
                             ticks % TICKS_PER_SECOND * (1000000000 / TICKS_PER_SECOND)};
    timer_settime(alarm_timer, 0, &(struct itimerspec){.it_value = delay}, NULL);
}

static void on_tick(Call *call) {
    if (call) {
        int64_t reading = call->clock ? *call->clock : 0;
        call->ticks = reading == call->last_reading ? call->ticks + 1 : 0;
        call->last_reading = reading;
    }
    if (!call || !call->ticks)
        reset_alarm();
    else if (call->ticks > call->most_ticks)
        stop(call,
             (Crash){.cause = "seems never to end: it has gone past its limit of CPU time, with no "
                              "simulated cycle",
                     .is_endless = true});
}

// The alarm also rings when the host is busy, or after the program was suspended.
static void on_alarm(Call *call, const ucontext_t *context) {
    if (call && interrupted_a_wait(context))
        stop(call,
             (Crash){.cause = "seems never to end: it is asleep or blocked, past its limit of time",
                     .is_endless = true});
    reset_alarm();
}

static void on_timer(int number, siginfo_t *info, void *context) {
    (void)number;
    int saved = errno;
    Call *call = call_at(interrupted_stack_pointer(context));
    if (info->si_code == SI_TIMER)
        on_alarm(call, context);
    else
        on_tick(call);
    errno = saved;
}

static const char *meaning_of(int signal_number) {
    switch (signal_number) {
    case SIGABRT:
        return "crashed (it aborted, failed an assertion or damaged the heap)";
    case SIGFPE:
        return "crashed (an integer division by zero)";
    case SIGSEGV:
    case SIGBUS:
        return "crashed (a bad pointer, or more than 512 KiB of a task's stack)";
    default:
        return "crashed (an illegal instruction)";
    }
}

static void on_crash(int number, siginfo_t *info, void *context) {
    Call *call = call_at(interrupted_stack_pointer(context));
    if (call)
        stop(call,
             (Crash){meaning_of(number), .address = number == SIGSEGV ? info->si_addr : NULL});
    if (last_resort && *stray_crash_message)
        last_resort(stray_crash_message);
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

// Functions such as errx call exit from inside the C library, and nothing may jump out of it.
static void on_exit_of_process(void) {
    if (last_resort && present_call())
        last_resort(stray_exit_message);
}

static void handle(int number, void (*handler)(int number, siginfo_t *info, void *context)) {
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER};
    sigaction(number, &action, &earlier[number]);
}

void crash_guard_install(LastResort *resort) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    static char stack[SIGNAL_STACK_BYTES];
    calls = g_ptr_array_new_with_free_func(g_free);
    last_resort = resort;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        handle(crashes[i], on_crash);
    handle(SIGVTALRM, on_timer);
    atexit(on_exit_of_process);
}

void crash_guard_suspect(const char *path) {
    if (!calls)
        return;
    g_snprintf(stray_crash_message, sizeof stray_crash_message,
               "%.800s: tilesim crashed after this kernel's code had run, most likely because that "
               "wrote outside its memory",
               path);
    g_snprintf(stray_exit_message, sizeof stray_exit_message,
               "%.800s: the kernel's code tried to end the program (through the C library)", path);
}

// A forked worker inherits the handlers, but not the timers.
static void start_timers(void) {
    struct sigevent alarm = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};
    if (timed_process == getpid())
        return;
    timer_create(CLOCK_MONOTONIC, &alarm, &alarm_timer);
    timed_process = getpid();
    struct timeval tick = {0, 1000000 / TICKS_PER_SECOND};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

// It can still be stopped from within, which takes no signal.
static Crash call_unguarded(void (*function)(void *argument), void *argument,
                            const int64_t *clock) {
    Call *call = g_new(Call, 1);
    *call = (Call){(uintptr_t)__builtin_frame_address(0), .clock = clock, .process = getpid()};
    g_mutex_lock(&unguarded_lock);
    if (!unguarded_calls)
        unguarded_calls = g_ptr_array_new_with_free_func(g_free);
    add_call(unguarded_calls, call);
    g_mutex_unlock(&unguarded_lock);
    if (!sigsetjmp(call->escape, false))
        function(argument);
    Crash crash = call->crash;
    g_mutex_lock(&unguarded_lock);
    g_ptr_array_remove(unguarded_calls, call);
    g_mutex_unlock(&unguarded_lock);
    return crash;
}

static Call *present_unguarded_call(void) {
    g_mutex_lock(&unguarded_lock);
    Call *call = find_call(unguarded_calls, (uintptr_t)__builtin_frame_address(0));
    g_mutex_unlock(&unguarded_lock);
    return call && call->process == getpid() ? call : NULL;
}

Crash crash_guard_call(void (*function)(void *argument), void *argument, const int64_t *clock,
                       double seconds) {
    if (!calls)
        return call_unguarded(function, argument, clock);
    start_timers();
    is_changing = true;
    Call *call = g_new(Call, 1);
    *call = (Call){(uintptr_t)__builtin_frame_address(0), .clock = clock,
                   .most_ticks = (int64_t)(seconds * TICKS_PER_SECOND)};
    add_call(calls, call);
    alarm_ticks = call->most_ticks;
    reset_alarm();
    if (!sigsetjmp(call->escape, true)) {
        main_call = clock ? NULL : call;
        is_changing = false;
        function(argument);
    }
    is_changing = true;
    main_call = NULL;
    Crash crash = call->crash;
    g_ptr_array_remove(calls, call);
    reset_alarm();
    is_changing = false;
    return crash;
}

void crash_guard_stop(const char *cause) {
    Call *call = calls ? present_call() : present_unguarded_call();
    if (call)
        stop(call, (Crash){.cause = cause});
}
