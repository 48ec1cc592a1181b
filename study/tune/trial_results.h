// What is kept of a trial's run, which ended in another process.
#pragma once

#include "study/experiment/report.h"

// Stands for the values of an output that has no check, so that variants can be compared.
typedef struct {
    double sum; // with random signs, so it changes by about the norm of the values' change
    double norm;
} Fingerprint;

typedef struct {
    Text title;
    Figures figures;
    bool is_checked;                // it had values, and whatever checks its kernels have
    Cycle stage_cycles[MAX_STAGES]; // while each ran, over all frames
    int fingerprint_count;
    Fingerprint fingerprints[];
} TrialResults;

// Free them with g_free.
TrialResults *trial_results_new(const Report *report);
TrialResults *trial_results_copy(const TrialResults *results);
size_t trial_results_bytes(const TrialResults *results);
// Whether outputs that have no check differ by more than rounding would explain.
bool trial_outputs_differ(const TrialResults *results, const TrialResults *other);
