// Runs a simulation to its end, and shows how far it is if standard error is a terminal.
#pragma once

#include "sim/text.h"
#include "study/experiment/run.h"

bool progress_run(Run *run, GError **error);
// Prints what the run's stages noted since the last call. progress_run ends with it.
void progress_print_notes(const Run *run);
// "40 s" or "7 min"
Text progress_time_left(double seconds);
