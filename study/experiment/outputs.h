// A run's output files.
#pragma once

#include "study/experiment/run.h"

// Before the run: refuses an output that cannot be written, or that would replace a file in use.
bool outputs_expect_writable(const Run *run, GError **error);
// After it. None appears until all have been written.
bool outputs_write(const Run *run, GError **error);
