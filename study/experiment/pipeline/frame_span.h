// The times of one frame.
#pragma once

#include "sim/engine/activity.h"

typedef struct {
    Cycle release; // with no period and no rate, its start
    Cycle arrival; // of its last sample, or else its release; the latency counts from here
    Cycle start;   // of its first stage, or CYCLE_NEVER until then
    Cycle end;     // of its last stage, or CYCLE_NEVER until then
} FrameSpan;
