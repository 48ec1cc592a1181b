// The PEs of one cluster, as they take their strips through a fused group's stages.
#pragma once

#include "study/experiment/fusion/launch_state.h"

// A task's function, whose arguments are a FusedMember.
void fused_team_run(ts_task *task, const void *arguments);
