// Compares a plan's outputs with a reference, and adds what it finds to plan->check.
#pragma once

#include "models/plan/arguments.h"

// With a tensor of as many numbers. The tolerance is a share of the largest expected value. An
// infinity or a NaN is right only where it is expected.
void plan_expect_tensor(ts_plan *plan, const Argument *output, const Tensor *expected,
                        double tolerance);
// Counts an output that holds NaN or infinity as wrong. Its mismatch has NaN for a tolerance.
void plan_expect_finite(ts_plan *plan, const Argument *output);
// With the kernel's own reference, if it has one. This ends the check.
bool plan_check(ts_plan *plan, GError **error);
