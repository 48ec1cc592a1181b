// A PE's track: a slice for each task and, inside it, one for each stretch with one cause. A
// kernel's own tracepoints go on a second track, since they need not nest with those.
#pragma once

#include "viz/recorder/history.h"
#include "viz/trace/scope.h"

// It starts as zeros.
typedef struct {
    Track track, tracepoint_track;
    const TaskLabel *label; // whose slice is open, if any
    Cycle actor_start;
    Cause cause;
    Cycle start, end;
    int open_tracepoints;   // in the trace
    GPtrArray *early_names; // of tracepoints that were entered before the scope and are still open
} PeTrack;

void pe_track_add(PeTrack *pe, Scope *scope, const TaskLabel *label, Cause cause, Cycle start,
                  Cycle end);
void pe_track_mark(PeTrack *pe, Scope *scope, int tile, const Tracepoint *point, Cycle cycle);
// Closes all that is open. The run ended at `end`.
void pe_track_finish(PeTrack *pe, Scope *scope, int tile, Cycle end);
void pe_track_clear(PeTrack *pe);
