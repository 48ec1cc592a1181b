// One run of an experiment. Every study is a loop around this. It prints nothing, and shares
// nothing with other runs.
#pragma once

#include "study/experiment/pipeline/schedule.h"

typedef struct {
    EngineOptions engine;
    const ts_kernel *kernel;   // if set, it runs in place of the experiment's `kernel`
    bool is_timing_only;       // no values and no checks, if every kernel's time ignores its values
    const Machine *planned_as; // if set, estimates take that machine's speeds; it outlives the run
} RunOptions;

typedef struct {
    Node *experiment;
    Machine *machine;
    uint64_t seed;
    double deadline_seconds; // for each frame; 0 if there is none
    Pipeline *pipeline;
    GPtrArray *stages; // the pipeline's
    Schedule *schedule;
    Runtime *runtime;
    double
        shortest_period_cycles; // that it could hold; known once a run with a period has finished
    const ts_kernel *kernel;    // of its options
} Run;

// Reads, plans and places the experiment, which it copies, and leaves it at cycle 0.
Run *run_new(const Node *experiment, RunOptions options, GError **error);
// The same without generating the inputs: one to look at, and to run only if it has no values.
Run *run_plan(const Node *experiment, GError **error);
// One whose cycles are all that is wanted: it has values only if they may change its time, and no
// checks. `planned_as` may be NULL.
Run *run_for_timing(const Node *experiment, const Machine *planned_as, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

// Simulates up to a cycle, or with CYCLE_NEVER to the end. Where it pauses changes no result. It
// checks the outputs when it finishes, and is not to be called after that.
EngineState run_until(Run *run, Cycle cycle, GError **error);

// The operations executed so far over the useful ones, up to 1; 0 if that is not known.
double run_progress(const Run *run);

static inline Cycle run_now(const Run *run) {
    return engine_true_cycle(run->runtime->engine, engine_now(run->runtime->engine));
}

// The longest latency that meets the deadline.
static inline Cycle run_deadline_cycles(const Run *run) {
    // A product that is whole on paper may come out a hair below.
    return (Cycle)(run->deadline_seconds * machine_hertz(run->machine) * (1 + 1e-15));
}

static inline bool run_has_values(const Run *run) {
    return !run->runtime->engine->options.skips_values;
}

static inline Stage *run_stage_at(const Run *run, guint index) {
    return run->stages->pdata[index];
}
