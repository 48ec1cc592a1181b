// What the runtime's handles in libtilesim.h stand for.
#pragma once

#include "api/include/libtilesim.h"
#include "models/runtime/runtime.h"

struct tilesim_buffer {
    tilesim_runtime *owner;
    ts_buffer *buffer;
    Shape shape;
};

struct tilesim_runtime {
    Machine *machine;
    Runtime *runtime; // NULL if the machine was refused
    Cycle now;        // as the caller sees it, which the engine's last event may be short of
    bool has_run;
    GHashTable *buffers; // a set

    GPtrArray *pending; // QueuedLaunches that have not ended, in the order that they came
    int64_t launch_count;
    json_t *ended; // an entry for each of the others
    json_t *notes;
    // A plan points into these, and the engine knows its tasks for a while after their end.
    GPtrArray *stage_maps, *kernels;

    GError *error; // of the latest call
    GError *fault; // after which it cannot go on
    char *json;
};
