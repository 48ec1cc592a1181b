// Linked into each user's kernel, in place of the calls by which it could end or damage the program
// with no explanation. In a process that the kernel has forked, they do what they always do.
#include "tilesim_hooks.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

// The linker's --wrap gives these their names.
// NOLINTBEGIN(*-reserved-*identifier,bugprone-macro-parentheses)
#define REAL __attribute__((visibility("default")))

#define WRAP_EXIT(name, Status)                                                                    \
    REAL _Noreturn void __real_##name(Status status);                                              \
    _Noreturn void __wrap_##name(Status status) {                                                  \
        c_kernel_hook_end("tried to end the program (it called " #name ")");                       \
        __real_##name(status);                                                                     \
    }
WRAP_EXIT(exit, int)
WRAP_EXIT(_exit, int)
WRAP_EXIT(_Exit, int)
WRAP_EXIT(quick_exit, int)
WRAP_EXIT(thrd_exit, int)
WRAP_EXIT(pthread_exit, void *)

// A signal that the kernel handles or ignores is its own affair, and those of crashes are caught.
static void check_signal(int number) {
    struct sigaction action;
    int is_harmless =
        number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
    if (!is_harmless && sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        c_kernel_hook_end("tried to end the program (it sent itself a signal)");
}

REAL int __real_raise(int number);
int __wrap_raise(int number) {
    check_signal(number);
    return __real_raise(number);
}

REAL int __real_kill(pid_t process, int number);
int __wrap_kill(pid_t process, int number) {
    if (process == getpid() || process == 0)
        check_signal(number);
    return __real_kill(process, number);
}

// Like the C library's own, it passes on six words, however many it was given.
REAL long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_exit || number == SYS_exit_group)
        c_kernel_hook_end("tried to end the program (it made the system call exit)");
    return __real_syscall(number, a, b, c, d, e, f);
}

void *__wrap_ts_host_memory(struct ts_plan *plan, int64_t count, size_t size) {
    return c_kernel_hook_host_memory(plan, count, size);
}
// NOLINTEND(*-reserved-*identifier,bugprone-macro-parentheses)
