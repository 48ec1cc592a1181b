#include "cli/progress.h"

#include "cli/command.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_MICROSECONDS = 1000000, SLICE_MICROSECONDS = 100000 };

Text progress_time_left(double seconds) {
    return seconds < 120 ? text_of("%.0f s", seconds) : text_of("%.0f min", seconds / 60);
}

static void show(const Run *run, double seconds) {
    double done = run_progress(run);
    fprintf(stderr, "\r\033[Kcycle %" PRId64, run_now(run));
    if (done > 0 && done < 1)
        fprintf(stderr, ", %.0f%% of the work, about %s left", 100 * done,
                progress_time_left(seconds * (1 - done) / done).chars);
}

static bool run_to_end(Run *run, GError **error) {
    if (!isatty(STDERR_FILENO))
        return run_until(run, CYCLE_NEVER, error) == ENGINE_FINISHED;
    gint64 start = g_get_monotonic_time(), now = start;
    EngineState state = ENGINE_PAUSED;
    for (Cycle slice = 4096, until = 0; state == ENGINE_PAUSED;) {
        gint64 before = now;
        state = run_until(run, until += slice, error);
        until = MAX(until, run_now(run));
        now = g_get_monotonic_time();
        slice = now - before < SLICE_MICROSECONDS ? MIN(slice * 2, CYCLE_LIMIT) : slice / 2 + 1;
        if (now - start > QUIET_MICROSECONDS)
            show(run, (double)(now - start) / 1e6);
    }
    if (now - start > QUIET_MICROSECONDS)
        fputs("\r\033[K", stderr);
    return state == ENGINE_FINISHED;
}

bool progress_run(Run *run, GError **error) {
    bool has_finished = run_to_end(run, error);
    progress_print_notes(run);
    return has_finished;
}

void progress_print_notes(const Run *run) {
    for (guint i = 0; i < run->stages->len; i++) {
        GPtrArray *notes = run_stage_at(run, i)->plan->notes;
        command_print_notes(notes, "");
        g_ptr_array_set_size(notes, 0);
    }
}
