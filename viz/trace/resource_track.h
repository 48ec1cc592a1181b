// A resource's track: slices for a DMA thread, and counters of load and bytes for the rest.
#pragma once

#include "sim/engine/resource.h"
#include "viz/trace/scope.h"

// It starts as zeros.
typedef struct {
    const Resource *resource;
    bool is_left_out, has_slices;
    Track track;
    double start, end; // of the open slice, or of the counters' open step
    double busy_cycles, bytes, total_bytes;
} ResourceTrack;

void resource_track_add(ResourceTrack *track, Scope *scope, const Resource *resource, double start,
                        double end, double bytes);
// The run ended at `end`.
void resource_track_finish(ResourceTrack *track, const Scope *scope, Cycle end);
