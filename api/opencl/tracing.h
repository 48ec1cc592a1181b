// The host's part of the trace that `tilesim exec --trace` asks for. Without one, these do nothing.
#pragma once

#include "api/opencl/callbacks.h"
#include "viz/trace/trace.h"

// Before each command. The trace starts with the first.
void tracing_begin(void);
// Writes the file.
void tracing_end(void);
// A call that began at that cycle, and is returning. Its name is kept.
void tracing_add_call(const char *name, Cycle start);
void tracing_add_command(HostSpan span);
