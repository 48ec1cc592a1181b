// Wasteful uses of memory and of PEs, read from a finished run's counters.
#pragma once

#include "study/experiment/run.h"

typedef struct {
    const char *kind;
    const Stage *stage; // or NULL
    char *text;
} Finding;

// An array of Finding.
GArray *findings_of(const Run *run);
