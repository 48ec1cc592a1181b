// Reads a report's critical chain.
#pragma once

#include "sim/engine/activity.h"

#include <jansson.h>

// Of one cause, over all the stages.
double chain_cycles(const json_t *report, Cause cause);
// Of one entry of `stages`, over all the causes; 0 for NULL.
double chain_cycles_in(const json_t *stage);
