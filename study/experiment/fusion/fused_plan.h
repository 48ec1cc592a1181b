// The plan that a fused group launches in place of its stages' own. Those still hold the tensors,
// and check them.
#pragma once

#include "study/experiment/fusion/launch_state.h"

// For one frame, and for the stages' present plans, whose arguments must be bound. The table must
// outlive it.
ts_plan *fused_plan_new(const StripTable *table, GError **error);
// runtime_launch, which also finds room for the tables of the stages' plans.
Launch *fused_plan_launch(Runtime *runtime, ts_plan *plan, Cycle start, GError **error);
// Once its launch has ended.
const StageWork *fused_plan_work(const ts_plan *plan, int place);
