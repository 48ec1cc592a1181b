// Calls a fused stage's kernel, on one PE, for its share of a strip.
#pragma once

#include "study/experiment/fusion/launch_state.h"

// Once, before the PE's first strip.
void fused_call_prepare(ts_task *task, const FusedMember *member, int place);
// For the team's step of that number, whose inputs must be in their rooms.
void fused_call_compute(ts_task *task, const FusedMember *member, int place, guint step);
