// A run's output files.
#pragma once

#include "study/experiment/run.h"

// Before the run: refuses an output that cannot be written, or that would replace a file in use.
// `other` is one more file that the command will write, such as a trace, or NULL.
bool outputs_reserve(const Run *run, const char *other, GError **error);
// After it. None appears until all have been written. `notes` gets what a format could not hold.
bool outputs_write(const Run *run, GPtrArray *notes, GError **error);
