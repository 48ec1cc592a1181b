// Pages of experiments, whose text is YAML.
#pragma once

#include "tests/support/support.h"
#include "viz/page/page.h"

G_GNUC_PRINTF(1, 2) static inline char *summary_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Run) run = finished_run(NULL, text);
    g_autoptr(Report) report = report_new(run);
    return page_summary(report, NULL);
}
