// Two numbers that stand for an output with no reference, to tell whether variants agree on it. An
// OpenCL kernel, for one, often runs with any size of group but is right for only one.
#pragma once

#include "study/experiment/run.h"

// Adds them to the report of a run that has finished.
void fingerprints_add(json_t *report, const Run *run);
// Whether the outputs differ by more than rounding would explain.
bool fingerprints_differ(const json_t *report, const json_t *other);
