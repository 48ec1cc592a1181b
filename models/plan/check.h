// Compares a plan's outputs with a reference.
#pragma once

#include "models/plan/plan.h"

// Calls the kernel's check, which adds to plan->verdict.
bool plan_check(ts_plan *plan, GError **error);

// Compares two tensors of as many words. The tolerance is a share of the largest expected value.
// An infinity or a NaN is right only where it is expected.
void plan_expect_tensor(ts_plan *plan, const Tensor *actual, const Tensor *expected,
                        double tolerance);
