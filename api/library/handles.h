// What the runtime's handles in libtilesim.h stand for.
#pragma once

#include "api/include/libtilesim.h"
#include "models/runtime/runtime.h"

struct tilesim_buffer {
    tilesim_runtime *owner;
    ts_buffer *buffer;
    Shape shape;
    // Of the launches that have not ended: the last that writes it, and those after that one.
    struct QueuedLaunch *writer;
    GHashTable *readers; // a set
};

struct tilesim_runtime {
    Machine *machine;
    Runtime *runtime; // NULL if the machine was refused
    Cycle now;        // as the caller sees it, which the engine's last event may be short of
    bool has_run;
    GHashTable *buffers; // a set

    GHashTable *pending; // a set that owns the launches that have not ended
    GPtrArray *running;  // those of them that have started
    struct QueuedLaunch **last_in_cluster;
    int64_t launch_count;
    json_t *ended; // an entry for each of the others
    json_t *profiles, *notes;
    // A plan points into these, and the engine knows its tasks for a while after their end.
    GPtrArray *stage_maps, *kernels;

    GError *error; // of the latest call
    GError *fault; // after which it cannot go on
    char *json;
};
