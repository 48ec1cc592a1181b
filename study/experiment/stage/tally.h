// What a stage has done, summed over its frames.
#pragma once

#include "models/plan/plan.h"

typedef struct {
    int64_t frames;
    Cycle first_start, last_end, busy_cycles;
    Cycle spent[CAUSE_COUNT]; // by all its tasks
    int64_t executed, copies;
    TaskTraffic traffic;
    int64_t compared, wrong;
    double max_error; // as a share of the largest expected value
} Tally;

// For a plan that has run from `start` to `end`.
void tally_add_frame(Tally *tally, const ts_plan *plan, Cycle start, Cycle end);
void tally_add_verdict(Tally *tally, const Verdict *verdict);

// Adds, by cause, the cycles of the chain of tasks that kept the plan running for that long.
void tally_add_chain(Cycle chain[CAUSE_COUNT], const ts_plan *plan, Cycle cycles);
