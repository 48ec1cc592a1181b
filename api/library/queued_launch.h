// A launch on a caller's buffers. It is planned as a stage of a pipeline would be, whose inputs all
// come from other stages.
#pragma once

#include "api/library/handles.h"
#include "study/experiment/stage/stage.h"

typedef struct QueuedLaunch {
    tilesim_runtime *owner;
    Stage *stage;
    GPtrArray *read, *written; // tilesim_buffers
    Launch *launch;            // once it has started
    int awaited;               // how many earlier ones must still end
    GPtrArray *followers;      // that wait for this one
} QueuedLaunch;

QueuedLaunch *queued_launch_new(tilesim_runtime *owner, const char *text,
                                const tilesim_binding *inputs, const tilesim_binding *outputs,
                                GError **error);
void queued_launch_free(QueuedLaunch *queued);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(QueuedLaunch, queued_launch_free)

bool queued_launch_start(QueuedLaunch *queued, Cycle start, GError **error);
// Once it has ended: checks it, and returns what a report's stages[] would say of it.
json_t *queued_launch_conclude(QueuedLaunch *queued, GError **error);
