#include "viz/recorder/forecast.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct Forecast {
    pid_t child;
    int answer;
    Cycle end;
};

static _Noreturn void go_ahead(Run *run, pid_t parent, int answer) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    // A kernel may print.
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    run->runtime->engine->options.watcher = NULL;
    run_until(run, CYCLE_NEVER, NULL);
    Cycle end =
        run->runtime->engine->end ? run->runtime->engine->end : engine_now(run->runtime->engine);
    _exit(write(answer, &end, sizeof end) < 0);
}

Forecast *forecast_start(Run *run) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return NULL;
    // A copy that calls exit would write what a trace has buffered a second time.
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        go_ahead(run, parent, ends[1]);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return NULL;
    }
    return g_memdup2(&(Forecast){.child = child, .answer = ends[0]}, sizeof(Forecast));
}

void forecast_free(Forecast *forecast) {
    kill(forecast->child, SIGKILL);
    waitpid(forecast->child, NULL, 0);
    close(forecast->answer);
    g_free(forecast);
}

Cycle forecast_end(Forecast *forecast) {
    Cycle end;
    if (!forecast->end && read(forecast->answer, &end, sizeof end) == sizeof end)
        forecast->end = end;
    return forecast->end;
}
