// Streams a run's activity to a file that Perfetto opens. docs/view.md describes the file.
#pragma once

#include "study/experiment/run.h"

typedef struct {
    const char *path;
    Cycle from, to;    // `to` may be CYCLE_NEVER
    const char *tiles; // such as "0-15,32"; NULL for all
} TraceOptions;

typedef struct Trace Trace;

// Watches the run, which has not started and must outlive the trace. If the file cannot be written,
// the run fails.
Trace *trace_new(Run *run, TraceOptions options, GError **error);
// Ends the file and gives it its name. The run may have finished, failed or paused.
bool trace_commit(Trace *trace, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)
