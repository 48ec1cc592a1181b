// Plans the steps of triangular_steps.h, with a team in each cluster.
#pragma once

#include "kernels/common/triangular_steps.h"

void steps_plan(ts_plan *plan, const StepsDef *def, StepSizes sizes);
