// A shortcut: the values of a parallel stream, each action over many elements at once.
#pragma once

#include "models/pe/loop.h"

// The loop has no channels, and loop_is_parallel holds.
void stream_values_in_bulk(Loop *loop, bool fused);
