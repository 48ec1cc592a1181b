#include "viz/trace/resource_track.h"

#include "viz/recorder/labels.h"

#include <math.h>

// Steps lengthen as the trace does, so that their number grows only with the logarithm of time.
enum { LEAST_STEP_CYCLES = 16, STEPS_SO_FAR = 256 };

static void start_track(ResourceTrack *track, Scope *scope, const Resource *resource) {
    PartKind kind = labels_part_kind(resource);
    track->resource = resource;
    track->has_slices = kind == PART_DMA;
    track->is_left_out = kind != PART_DDR && !scope_has_node(scope, resource->from) &&
                         !(kind == PART_LINK && scope_has_node(scope, resource->to));
    if (track->is_left_out)
        return;
    if (kind == PART_DMA)
        track->track = scope_dma_track(scope, resource);
    else
        track->track.process = kind == PART_DDR    ? scope_ddr_process(scope)
                               : kind == PART_BANK ? scope_cluster_process(scope, resource->from)
                                                   : scope_network_process(scope);
}

static void write_slice(const ResourceTrack *track, const Scope *scope) {
    char values[96];
    snprintf(values, sizeof values, "{\"cycles\":%.15g,\"bytes\":%.0f}", track->end - track->start,
             track->bytes);
    if (track->end > track->start)
        events_slice(&scope->events, track->track, "dma", track->bytes > 0 ? "copy" : "setup",
                     track->start, track->end, values);
}

static void add_to_slices(ResourceTrack *track, const Scope *scope, double start, double end,
                          double bytes) {
    if (start != track->end || (bytes > 0) != (track->bytes > 0) || track->start == track->end) {
        write_slice(track, scope);
        track->start = start;
        track->bytes = 0;
    }
    track->end = end;
    track->bytes += bytes;
}

static void write_counters(const ResourceTrack *track, const Scope *scope, double cycle,
                           double load) {
    char values[96];
    snprintf(values, sizeof values, "{\"load\":%.9g,\"total_bytes\":%.0f}", load,
             track->total_bytes);
    events_point(&scope->events, track->track, 'C', track->resource->kind, track->resource->name,
                 cycle, values);
}

// A counter holds its value until the next, so a step that no other follows at once ends with a 0.
static void close_step(const ResourceTrack *track, const Scope *scope, double next_start) {
    if (track->end <= track->start)
        return;
    write_counters(track, scope, track->start, track->busy_cycles / (track->end - track->start));
    if (next_start > track->end)
        write_counters(track, scope, track->end, 0);
}

static void open_step(ResourceTrack *track, const Scope *scope, double cycle) {
    double since = cycle - (double)scope->from;
    double length = exp2(floor(log2(fmax(since / STEPS_SO_FAR, LEAST_STEP_CYCLES))));
    double start = (double)scope->from + floor(since / length) * length;
    close_step(track, scope, start);
    track->start = start;
    track->end = fmin(start + length, (double)scope->to);
    track->busy_cycles = 0;
}

static void add_to_counters(ResourceTrack *track, const Scope *scope, double start, double end,
                            double bytes) {
    double rate = bytes / (end - start);
    while (start < end) {
        if (start >= track->end)
            open_step(track, scope, start);
        double stop = fmin(end, track->end);
        track->busy_cycles += stop - start;
        track->total_bytes += rate * (stop - start);
        start = stop;
    }
}

void resource_track_add(ResourceTrack *track, Scope *scope, const Resource *resource, double start,
                        double end, double bytes) {
    double from = fmax(start, (double)scope->from), to = fmin(end, (double)scope->to);
    // A store that joins a burst of DDR takes no time of its own.
    if (start == end && from == to && track->resource && !track->has_slices)
        track->total_bytes += bytes;
    if (from >= to)
        return;
    if (!track->resource)
        start_track(track, scope, resource);
    if (track->is_left_out)
        return;
    double share = bytes * (to - from) / (end - start);
    if (track->has_slices)
        add_to_slices(track, scope, from, to, share);
    else
        add_to_counters(track, scope, from, to, share);
}

void resource_track_finish(ResourceTrack *track, const Scope *scope, Cycle end) {
    if (track->has_slices) {
        write_slice(track, scope);
        return;
    }
    track->end = fmin(track->end, fmax((double)end, track->start + track->busy_cycles));
    close_step(track, scope, INFINITY);
}
