#include "study/process.h"

#include "frontends/c/crash_guard.h"

#include <cblas.h>
#include <signal.h>
#include <unistd.h>

static LastWords *say_last_words;

// GLib's only fatal error here is that it could not allocate.
static void give_up(const char *domain, GLogLevelFlags level, const char *cause, void *context) {
    (void)domain, (void)level, (void)context;
    char message[512];
    g_snprintf(message, sizeof message, "tilesim: the host is out of memory (%s)", cause);
    say_last_words(message, STATUS_HOST_FAULT);
    _exit(STATUS_HOST_FAULT);
}

static void give_up_on_kernel(const char *message) {
    say_last_words(message, STATUS_PROGRAM_FAULT);
    _exit(STATUS_PROGRAM_FAULT);
}

void process_set_up(LastWords *last_words) {
    say_last_words = last_words;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, give_up,
                      NULL);
    // A write past a quota then fails as one to a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    crash_guard_install(give_up_on_kernel);
    openblas_set_num_threads(1);
}
