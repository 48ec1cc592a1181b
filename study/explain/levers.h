// The changes to a machine that might make a run faster, each tried by simulation.
#pragma once

#include "study/tune/tune.h"

typedef struct {
    Trial *trial;
    const char *limit; // that it relieves: "compute", "ddr", "noc", "scratchpad", "dma" or "sync"
    const char *key;   // of the machine
    bool is_pure;      // it relieves nothing else, as more clusters would
    char *text;        // "DDR channels: 4 in place of 2"
} Pull;

// Pulls each lever that the run's counters give a reason to, and goes on while that pays. Returns
// an array of Pull: for each lever the first step, the last, and the first that meets a deadline.
// `base` is the run's own trial, with its results.
GArray *levers_pull(const Report *report, const Trial *base, TuneOptions options, GError **error);
