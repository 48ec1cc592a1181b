// What a search is asked, and what it has found.
#pragma once

#include "study/tune/trial.h"

typedef struct {
    int64_t budget; // the most simulations; 0 chooses it from the size of the space
    int workers;
    bool ignores_sweep;
    bool checks_all; // otherwise only the file's own and the winner, unless one of those is wrong

    // Of the experiment as it is, if the caller has them. They stand even if they are wrong.
    const TrialResults *results;
    void (*on_progress)(int64_t done, int64_t budget); // optional
} TuneOptions;

typedef struct {
    GPtrArray *trials; // all that were simulated, or did not fit; the first is the file's own
    // Of a pipeline: each stage's best mapping alone, the most gain first. They have not run.
    GPtrArray *stage_bests;
    const Trial *seed; // around which the mapping keys were searched
    Trial *best;
    double points; // in the space
    int64_t budget, evaluated;
    int64_t unfit, bounded, repeated; // those that were passed over, by cause
    GPtrArray *notes;
} Tuning;

Tuning *tuning_new(int64_t budget);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)
