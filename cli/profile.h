#pragma once

#include <jansson.h>

// Prints a report's `profile`: for each OpenCL kernel, the host's side and the costliest lines.
void profile_print(const json_t *report);
