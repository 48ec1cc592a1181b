#include "api/library/child.h"

#include "sim/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PRINTED_BYTES = 16 << 20 };

// Above the numbers that the child will know them by, so that passing one on overwrites no other.
static int moved_up(int descriptor) {
    if (descriptor < 0)
        return -1;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, LIFELINE_DESCRIPTOR + 1);
    // It says EINVAL if the limit is below that number.
    int cause = errno == EINVAL ? EMFILE : errno;
    close(descriptor);
    errno = cause;
    return higher;
}

static int new_memory_file(void) {
    return moved_up(memfd_create("tilesim", MFD_CLOEXEC | MFD_ALLOW_SEALING));
}

static bool refuse_start(const char *cause, GError **error) {
    return error_set(error, STATUS_HOST_FAULT, "cannot start a job: %s", cause);
}

// A kernel that prints without end then cannot fill the host's memory.
static bool limit_printing(int printed) {
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    return ftruncate(printed, (off_t)MIN(file_size.rlim_cur, MOST_PRINTED_BYTES)) == 0 &&
           fcntl(printed, F_ADD_SEALS, F_SEAL_GROW) == 0;
}

Child *child_new(GError **error) {
    g_autoptr(Child) child = g_new(Child, 1);
    *child = (Child){.reply = -1, .printed = -1, .lifeline = -1};
    int request = new_memory_file();
    if (request >= 0 && (child->request = fdopen(request, "w")) &&
        (child->reply = new_memory_file()) >= 0 && (child->printed = new_memory_file()) >= 0 &&
        limit_printing(child->printed))
        return g_steal_pointer(&child);
    refuse_start(g_strerror(errno), error);
    return NULL;
}

// In a group of its own it does not hear Ctrl-C, which is for the caller to act on.
static void set_attributes(posix_spawnattr_t *attributes) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             POSIX_SPAWN_SETPGROUP);
}

static void set_descriptors(posix_spawn_file_actions_t *actions, const Child *child, int lifeline) {
    posix_spawn_file_actions_init(actions);
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(actions, child->printed, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, child->printed, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(actions, fileno(child->request), REQUEST_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(actions, child->reply, REPLY_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(actions, lifeline, LIFELINE_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(actions, LIFELINE_DESCRIPTOR + 1);
}

static bool spawn(Child *child, int lifeline, GError **error) {
    g_autofree char *program = helper_path("tilesim-job");
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    set_attributes(&attributes);
    set_descriptors(&actions, child, lifeline);
    pid_t process;
    int failure =
        posix_spawn(&process, program, &actions, &attributes, (char *[]){program, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        return refuse_start(g_strerror(failure), error) || error_append(error, " (%s)", program);
    child->process = process;
    return true;
}

bool child_start(Child *child, GError **error) {
    int ends[2];
    if (!parcel_seal(child->request) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return refuse_start(g_strerror(errno), error);
    child->lifeline = ends[0];
    int far_end = moved_up(ends[1]);
    bool has_started =
        far_end >= 0 ? spawn(child, far_end, error) : refuse_start(g_strerror(errno), error);
    close(far_end);
    g_clear_pointer(&child->request, fclose);
    return has_started;
}

// The caller may ignore its children, or reap them all itself. The status then stays 0.
static void reap(Child *child) {
    while (waitpid(child->process, &child->wait_status, 0) < 0 && errno == EINTR)
        continue;
    child->process = 0;
}

bool child_wait(Child *child, double seconds) {
    struct pollfd lifeline = {child->lifeline, POLLIN, 0};
    int milliseconds = (int)fmin(fmax(ceil(seconds * 1000), 0), INT_MAX);
    if (child->process && poll(&lifeline, 1, milliseconds) > 0)
        reap(child);
    return !child->process;
}

char *child_printed(const Child *child) {
    size_t bytes = (size_t)MAX(lseek(child->printed, 0, SEEK_CUR), 0);
    g_autofree char *text = g_malloc(bytes + 1);
    return g_utf8_make_valid(text, MAX(pread(child->printed, text, bytes, 0), 0));
}

void child_free(Child *child) {
    if (!child_wait(child, 0)) {
        kill(-child->process, SIGKILL);
        reap(child);
    }
    g_clear_pointer(&child->request, fclose);
    close(child->reply);
    close(child->printed);
    close(child->lifeline);
    g_free(child);
}
