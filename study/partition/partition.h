// From a C program to the report of `tilesim partition`, whose keys are in docs/partition.md.
#pragma once

#include "sim/config/node.h"
#include "study/partition/target.h"

// The profiling run may take `seconds`.
json_t *partition_report(const char *path, const Target *target, double seconds, GError **error);
