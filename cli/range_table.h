// The range of a run's time, as text.
#pragma once

#include "study/range/range.h"

// The lines that go under the time: its range, and whether each verdict is certain.
void range_print_verdict(const Range *range);
// The keys that matter most, and how far the model itself has been checked.
void range_print_tables(const Range *range);
