// A stage as the runtime's client: the buffers of those arguments that the host writes or reads.
#pragma once

#include "study/experiment/stage/stage.h"

// Lays the given inputs out as the kernel takes them, once the first plan is built. It refuses a
// value that its type cannot hold.
bool buffers_prepare(Stage *stage, GError **error);
// The runtime's buffer for an argument that is no hand-over. It is made when it is first asked for.
ts_buffer *buffers_allocate(Stage *stage, const Argument *argument, Runtime *runtime,
                            GError **error);
// Binds the present plan's arguments, but for those that are bound already, and clears its outputs.
bool buffers_bind_plan(Stage *stage, Runtime *runtime, GError **error);
// The host's transfers before a frame and after it. Inputs that were not given are generated once.
bool buffers_write_inputs(Stage *stage, Runtime *runtime, GError **error);
void buffers_read_outputs(Stage *stage, Runtime *runtime);
