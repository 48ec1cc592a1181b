// A shortcut for large arrays, which take so long to fill that their streams have no steady part to
// jump over. Tiles that run the same short program are stepped together, as vectors, once a cycle.
#pragma once

#include "models/pe/loop.h"

// Between stream_begin_direct and stream_end_direct. It returns false at once if the stream does
// not suit. Otherwise stream_end_direct does whatever is left, which is mostly nothing.
bool lockstep_run(ts_task *task);
