// What the commands that simulate many variants share.
#pragma once

#include "cli/command.h"

#define FLAG_JOBS(target)                                                                          \
    FLAG_TEXT("jobs", 'j', target, "N", "Simulations to run at a time (default: one a core)")
// NULL gives 0, for one on each core.
bool trials_read_jobs(const char *text, int *workers, GError **error);

// A line on a terminal's standard error, which the second call removes.
void trials_show_progress(int64_t done, int64_t most);
void trials_end_progress(void);

// Each KEY=VALUE of a list as a --set flag that a shell takes, on lines that start with `indent`.
void trials_print_sets(const GPtrArray *sets, const char *indent);
