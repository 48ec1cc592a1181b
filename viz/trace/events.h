// Writes Chrome's trace events, one to a line, as they come.
#pragma once

#include "sim/data/file.h"

typedef struct {
    FILE *stream;
    double nanoseconds_per_cycle;
} Events;

typedef struct {
    int process, thread;
} Track;

// Starts the file. `title` is shown among the trace's metadata.
Events events_begin(FILE *stream, const char *title, double clock_mhz);
// Ends it, with an instant where the trace stops.
void events_end(const Events *events, double cycle);

// Tracks are shown in the order of their numbers. Thread 0 stands for the process.
void events_name(const Events *events, Track track, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Times are in cycles. `values` is a JSON object, or NULL.
void events_slice(const Events *events, Track track, const char *category, const char *name,
                  double start, double end, const char *values);
// `phase` is 'B' to begin a slice, 'E' to end one, 'i' for an instant or 'C' for a counter.
void events_point(const Events *events, Track track, char phase, const char *category,
                  const char *name, double cycle, const char *values);
