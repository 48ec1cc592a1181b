// A run's whole verdict in a sentence or two.
#pragma once

#include "study/range/range.h"

typedef struct {
    Text text; // "It meets its deadline of 17 us, but that is not certain."
    enum { TONE_GOOD, TONE_DOUBTFUL, TONE_BAD } tone;
} Headline;

// `range` may be NULL.
Headline wording_of_headline(const Report *report, const Range *range);
