// Searches that go side by side. A sweep or a single kernel has one lane, timed by the whole run. A
// pipeline has one for each stage or fused loop, timed by its own cycles, so that one simulation
// tries a point of each.
#pragma once

#include "study/tune/choices.h"
#include "study/tune/tuner.h"

// Both spend what is left of the budget.
bool lanes_search_sweep(Tuner *tuner, const Trial *file, const Choices *choices, GError **error);
// Around the best so far, of which there must be one.
bool lanes_search_mappings(Tuner *tuner, GError **error);
