// What `sweep` and `merge` say on standard error.
#pragma once

#include "study/sweep/sweep.h"

typedef struct {
    gint64 start, next; // host times; 0 until the first call
    bool has_open_line;
} SweepProgress;

// An on_progress for a sweep, whose context is a SweepProgress. A terminal gets one line that
// changes; a log gets new lines, ever more rarely.
void sweep_progress_show(const SweepTally *tally, void *context);
void sweep_progress_note(const char *note, void *context);
void sweep_progress_end(const SweepProgress *progress);
// Returns the exit status.
Status sweep_progress_sum_up(const SweepTally *tally, const char *output);
