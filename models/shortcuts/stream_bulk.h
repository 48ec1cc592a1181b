// A shortcut: the values of a stream, each action over many elements at once.
#pragma once

#include "models/pe/loop.h"

// Whether stream_values_in_bulk can take the loop, whose memory accesses must be independent.
bool stream_bulk_applies(const Loop *loop);

// Computes the next `count` elements, and moves the loop's cells and walks on. It takes no time.
// A channel's words are read from, or written to, its tape.
void stream_values_in_bulk(ts_task *task, Loop *loop, int64_t count);
