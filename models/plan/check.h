// Compares a plan's outputs with a reference, and adds what it finds to plan->check.
#pragma once

#include "models/plan/arguments.h"

// What the user expects of an output.
typedef struct {
    const Argument *output;
    const Tensor *values; // as many as the output has
    double tolerance;     // as a share of the largest of them
    double *aligned;      // the copy that the kernel has changed, or NULL
} Expectation;

// With an array of those, up to the kernel's free choices. An infinity or a NaN is right only where
// it is expected.
bool plan_expect_tensors(ts_plan *plan, GArray *expectations, GError **error);
// Counts an output that holds NaN or infinity as wrong. Its mismatch has NaN for a tolerance.
void plan_expect_finite(ts_plan *plan, const Argument *output);
// With the kernel's own reference, if it has one. This ends the check.
bool plan_check(ts_plan *plan, GError **error);
