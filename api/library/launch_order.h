// Which of a runtime's launches wait for which. Each cluster and each buffer knows its latest
// users, so the work for a launch does not grow with the queue.
#pragma once

#include "api/library/queued_launch.h"

// The launches that a new one must wait for, each once.
GList *launch_order_predecessors(const QueuedLaunch *queued);
void launch_order_add(QueuedLaunch *queued, const GList *predecessors);
// For one that has ended. Adds those that were waiting only for it to `ready`.
void launch_order_remove(const QueuedLaunch *queued, GPtrArray *ready);
// By a launch that has not ended.
bool launch_order_is_needed(const tilesim_buffer *buffer);
