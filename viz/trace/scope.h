// The cycles and tiles that a trace covers, and the tracks that it puts them on.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/resource.h"
#include "viz/trace/events.h"

typedef struct {
    const Machine *machine;
    Events events;
    Cycle from, to;
    bool *has_tile;         // by cluster, then PE
    bool *has_cluster;      // one of its tiles is in the scope
    bool *is_named;         // by process
    GPtrArray *host_tracks; // their names
} Scope;

// `tiles` is a list such as "0-15,32", or NULL for all. The scope needs clearing even if it fails.
bool scope_init(Scope *scope, const Machine *machine, Cycle from, Cycle to, const char *tiles,
                GError **error);
void scope_clear(Scope *scope);

bool scope_has_node(const Scope *scope, int node);

// The processes that tracks are grouped under. Each is named in the trace when it is first used.
int scope_cluster_process(Scope *scope, int cluster);
int scope_ddr_process(Scope *scope);
int scope_network_process(Scope *scope);

// Each of these three names its thread in the trace, so ask once.
Track scope_pe_track(Scope *scope, int tile);
Track scope_tracepoint_track(Scope *scope, int tile);
Track scope_dma_track(Scope *scope, const Resource *thread);
// This one does so only the first time.
Track scope_host_track(Scope *scope, const char *name);
