// The round values at which an axis is labelled.
#pragma once

#include "sim/text.h"

typedef struct {
    double first, step; // the step is 1, 2 or 5 times a power of ten
    int count;
} Ticks;

// From three to nine of them, unless `least_step` leaves fewer. Either end may be one.
Ticks ticks_between(double from, double to, double least_step);

static inline double ticks_at(Ticks ticks, int index) {
    return ticks.first + index * ticks.step;
}

// For ticks in seconds: "0.25 ms". All have the same unit, and enough digits to tell them apart.
Text ticks_time_label(Ticks ticks, int index);
