// A report, as text.
#pragma once

#include "study/range/range.h"

// `range` may be NULL.
void summary_print(const Report *report, const Range *range);
// What ran, and the check of its outputs.
void summary_print_verdict(const Report *report);
// The deadline and the frames, if there are any.
void summary_print_deadline(const Figures *figures);
void summary_print_bar(const char *label, double share);
