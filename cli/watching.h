// What `view` and `run --trace` check before they start.
#pragma once

#include "study/experiment/run.h"

// A flag's cycle, which may have commas as the view prints it. NULL leaves *cycle as it is.
bool watching_read_cycle(const char *flag, const char *text, Cycle *cycle, GError **error);
