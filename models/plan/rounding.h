// What a check allows for rounding. The bounds that kernels ask for are declared in tilesim.h.
#pragma once

// A check begins with no bound in mind.
void rounding_forget(void);
// ts_rounding is not told the value of its sum, and a long sum whose terms have one sign loses far
// more than one whose terms cancel. So where `tolerance` came from the last ts_rounding, this adds
// what a sum loses on its way to `expected`. Any other tolerance comes back as it is.
double rounding_for_value(double tolerance, double expected);
