// A run's verdict in words. Each array is of Statement, and is empty if there is nothing to say.
#pragma once

#include "study/experiment/report.h"
#include "study/explain/wording/statements.h"

// "verified (largest error 1.3e-07 of the largest value)"
Text wording_of_check(const Report *report);
// The first wrong value, and the stages that had no check.
GArray *wording_of_faults(const Report *report);
// "16,715 cycles = 15.2 us, 161.7 GFLOP/s"
Text wording_of_time(const Report *report);
// The frames, the period and the deadline.
GArray *wording_of_deadline(const Figures *figures);
// Whether the deadline's margin is within what assumed numbers and the model can be off by.
bool wording_is_too_close_to_call(const Figures *figures);
// "the time rests on 16 assumed or fitted numbers"
Text wording_of_assumed(const Figures *figures);
// What narrow types have cost.
GArray *wording_of_accuracy(const Report *report);
Text wording_of_decibels(double decibels);
