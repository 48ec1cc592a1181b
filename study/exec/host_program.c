#include "study/exec/host_program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

// A terminal sends its own to the program too, but one from `kill` is meant to be passed on.
static int wait_for(pid_t child, const sigset_t *signals) {
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t heard;
        if (sigwaitinfo(signals, &heard) > 0 && heard.si_signo != SIGCHLD &&
            heard.si_code == SI_USER)
            kill(child, heard.si_signo);
    }
    return status;
}

static int spawn(pid_t *child, char *const *command, char *const *environment,
                 const sigset_t *mask) {
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(child, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool host_program_run(char *const *command, char *const *environment, int *wait_status,
                      GError **error) {
    static const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++)
        sigaddset(&signals, awaited[i]);
    // If it were ignored, as a parent may leave it, the program's status would be lost.
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child;
    int failure = spawn(&child, command, environment, &before);
    if (!failure)
        *wait_status = wait_for(child, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !failure || error_set(error, STATUS_BAD_INPUT, "tilesim exec: cannot run %s: %s",
                                 command[0], g_strerror(failure));
}
