// Runs and pages of experiments, whose text is YAML.
#pragma once

#include "tests/support/support.h"
#include "viz/page/page.h"

static inline Run *finished_run(const char *text) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(GError) error = NULL;
    Run *run = run_new(experiment, (RunOptions){0}, &error);
    ck_assert_msg(run && run_until(run, CYCLE_NEVER, &error) == ENGINE_FINISHED, "%s",
                  error->message);
    return run;
}

G_GNUC_PRINTF(1, 2) static inline char *summary_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Run) run = finished_run(text);
    g_autoptr(Report) report = report_new(run);
    return page_summary(report, NULL);
}
