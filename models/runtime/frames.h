// For a client that runs the same launches frame after frame.
#pragma once

#include "models/runtime/runtime.h"
#include "sim/engine/snapshot.h"

// A frame starts at that cycle, which has not passed. So that frames can repeat exactly, refreshes
// are brought forward to it, and parts that are idle forget whose turn was next.
void runtime_start_frame(Runtime *runtime, Cycle cycle);
// Of the tasks, the memories and the networks, for the client to add its own to.
Snapshot *runtime_snapshot(Runtime *runtime);
