// What to measure, for a key that the measurements have not determined.
#pragma once

#include "sim/config/settings.h"

typedef struct {
    const char *measurement;
    const char *microbenchmark; // in configs/calibration/, or NULL
} Advice;

Advice advice_for(const Setting *setting);
