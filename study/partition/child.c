#include "study/partition/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Profiling makes frames larger.
enum { STACK_BYTES = 256 << 20 };

static void confine(void *unused) {
    (void)unused;
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = MIN(STACK_BYTES, stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// Waits a moment for more words. Returns whether there were any.
static bool listen_to(int pipe, ChildEnd *end) {
    enum { KEPT = sizeof end->last_words - 1 };
    char words[KEPT + 4096];
    size_t length = g_strlcpy(words, end->last_words, sizeof words);
    if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, 2) <= 0)
        return false;
    ssize_t added = read(pipe, words + length, sizeof words - length - 1);
    if (added <= 0) {
        g_usleep(500);
        return false;
    }
    length += (size_t)added;
    words[length] = 0;
    g_strlcpy(end->last_words, words + length - MIN(length, KEPT), sizeof end->last_words);
    return true;
}

bool child_run(const char *path, int descriptor, int as_descriptor, double seconds, ChildEnd *end,
               GError **error) {
    const char *line[] = {path, "program", NULL};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                        G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_CLOEXEC_PIPES;
    g_autoptr(GError) problem = NULL;
    GPid child;
    // If our standard input is closed, the descriptor has its number, and would be replaced.
    int pipe, copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    bool has_started =
        g_spawn_async_with_pipes_and_fds(NULL, line, NULL, flags, confine, NULL, -1, -1, -1, &copy,
                                         &as_descriptor, 1, &child, NULL, NULL, &pipe, &problem);
    close(copy);
    if (!has_started)
        return error_set(error, STATUS_HOST_FAULT, "%s", problem->message);
    *end = (ChildEnd){0};
    int64_t deadline = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
    while (waitpid(child, &end->wait_status, WNOHANG) == 0) {
        listen_to(pipe, end);
        end->is_late = g_get_monotonic_time() > deadline;
        if (end->is_late)
            kill(child, SIGKILL);
    }
    while (g_get_monotonic_time() < deadline && listen_to(pipe, end))
        continue;
    close(pipe);
    g_strstrip(end->last_words);
    return true;
}
