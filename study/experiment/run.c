#include "study/experiment/run.h"

#include "models/machine/read.h"
#include "study/experiment/file.h"
#include "study/experiment/pipeline/accuracy.h"
#include "study/experiment/pipeline/checks.h"
#include "study/experiment/pipeline/handover.h"
#include "study/experiment/pipeline/period.h"
#include "study/experiment/stage/grammar.h"

#include <math.h>

static bool read_keys(Run *run, EngineOptions *options, GError **error) {
    const Node *map = run->experiment;
    Value seed, deadline, limit;
    if (!parameters_expect(experiment_keys, kernel_keys, map, "an experiment", error) ||
        !parameters_read(experiment_keys, "seed", map, &seed, error) ||
        !parameters_read(experiment_keys, "deadline", map, &deadline, error) ||
        !parameters_read(experiment_keys, "max_cycles", map, &limit, error))
        return false;
    run->seed = (uint64_t)seed.integer;
    run->deadline_seconds = deadline.real;
    // The flag wins over the key.
    options->max_cycles = options->max_cycles ? options->max_cycles : limit.integer;
    return true;
}

static bool read_machine(Run *run, GError **error) {
    const Node *node = experiment_machine(run->experiment, error);
    return node && (run->machine = machine_read(node, error));
}

// The machine's notes go with the first stage's.
static void note_doubtful_units(const Run *run) {
    settings_add_notes(run->machine->settings, run_stage_at(run, 0)->plan->notes);
    for (guint i = 0; i < run->stages->len; i++) {
        const ts_plan *plan = run_stage_at(run, i)->plan;
        settings_add_notes(plan->problem, plan->notes);
        settings_add_notes(plan->mapping, plan->notes);
    }
}

// The first whose time may depend on its values, or NULL. It needs those of the stages before it,
// so then all run in full.
static ts_plan *plan_needing_values(const Run *run) {
    for (guint i = 0; i < run->stages->len; i++) {
        ts_plan *plan = run_stage_at(run, i)->plan;
        if (!plan->kernel->time_ignores_values || arguments_list(plan, 0))
            return plan;
    }
    return NULL;
}

// It fills in the seed and the kernel of `how`.
static Run *prepare(const Node *experiment, RunOptions options, PipelineOptions how,
                    GError **error) {
    g_autoptr(Run) run = g_new0(Run, 1);
    run->experiment = node_copy(experiment);
    if (!read_keys(run, &options.engine, error) || !read_machine(run, error))
        return NULL;
    run->machine->planned_as = options.planned_as;
    how.seed = run->seed;
    how.kernel = options.kernel;
    run->pipeline = pipeline_read(run->experiment, run->machine, how, error);
    if (!run->pipeline || !handovers_settle(run->pipeline, error))
        return NULL;
    if (how.is_flat_out)
        run->pipeline->frames = period_frames_to_measure(run->pipeline);
    run->stages = run->pipeline->stages;
    run->kernel = options.kernel;
    note_doubtful_units(run);
    options.engine.skips_values = options.is_timing_only && !plan_needing_values(run);
    run->pipeline->skips_checks = options.engine.skips_values;
    run->runtime = runtime_new(run->machine, options.engine);
    run->schedule = schedule_new(run->pipeline, run->runtime, error);
    // One that computes no values needs no signals.
    bool can_run = how.fills_signals || !run_has_values(run);
    if (!run->schedule || (can_run && !schedule_write_inputs(run->schedule, error)))
        return NULL;
    return g_steal_pointer(&run);
}

Run *run_new(const Node *experiment, RunOptions options, GError **error) {
    Run *run = prepare(experiment, options, (PipelineOptions){.fills_signals = true}, error);
    ts_plan *plan = run && options.is_timing_only ? plan_needing_values(run) : NULL;
    if (plan)
        plan_note(plan, plan->mark,
                  "the time of kernel %s may depend on its data, so despite --timing-only the "
                  "experiment runs in full",
                  plan->kernel->name);
    return run;
}

Run *run_plan(const Node *experiment, GError **error) {
    return prepare(experiment, (RunOptions){.is_timing_only = true}, (PipelineOptions){0}, error);
}

Run *run_for_timing(const Node *experiment, const Machine *planned_as, GError **error) {
    RunOptions options = {.is_timing_only = true, .planned_as = planned_as};
    g_autoptr(Run) plans = prepare(experiment, options, (PipelineOptions){0}, error);
    if (!plans || !run_has_values(plans))
        return g_steal_pointer(&plans);
    g_clear_pointer(&plans, run_free);
    Run *run = prepare(experiment, options, (PipelineOptions){.fills_signals = true}, error);
    if (run)
        run->pipeline->skips_checks = true;
    return run;
}

void run_free(Run *run) {
    g_clear_pointer(&run->runtime, runtime_free);
    g_clear_pointer(&run->schedule, schedule_free);
    g_clear_pointer(&run->pipeline, pipeline_free);
    machine_free(run->machine);
    node_free(run->experiment);
    g_free(run);
}

// The run itself has ended well, so if its twin cannot run, that is only a note.
static void compare_with_float32(const Run *run) {
    g_autoptr(GError) error = NULL;
    RunOptions options = {.kernel = run->kernel};
    PipelineOptions how = {.fills_signals = true, .model = run->pipeline};
    g_autoptr(Run) twin = prepare(run->experiment, options, how, &error);
    if (twin && runtime_run_until(twin->runtime, CYCLE_NEVER, &error) == ENGINE_FINISHED)
        accuracy_compare(run->pipeline, twin->pipeline);
    else
        plan_note(run_stage_at(run, 0)->plan, run->experiment->mark,
                  "there is no end-to-end SNR, since the chain does not run in float32: %s",
                  error->message);
}

// A run that keeps up does not show how much sooner its frames could come. So a few run again, with
// the same choices, back to back.
static bool find_shortest_period(Run *run, GError **error) {
    RunOptions options = {{.max_cycles = CYCLE_LIMIT},
                          run->kernel,
                          .is_timing_only = true,
                          .planned_as = run->machine->planned_as};
    PipelineOptions how = {.fills_signals = plan_needing_values(run) != NULL, .is_flat_out = true};
    g_autoptr(Run) twin = prepare(run->experiment, options, how, error);
    if (!twin)
        return false;
    twin->pipeline->skips_checks = true;
    if (runtime_run_until(twin->runtime, CYCLE_NEVER, error) != ENGINE_FINISHED)
        return false;
    const Pacer *own = schedule_pacer(run->schedule);
    double arrival = pacer_arrival_cycles(own);
    double flat_out =
        period_sustained(twin->pipeline, schedule_pacer(twin->schedule), twin->runtime);
    // The run itself shows that it could hold a period in which no frame meets the next.
    double apart =
        arrival + (double)(pacer_times(own).longest_latency + run->machine->barrier_cycles);
    run->shortest_period_cycles = fmin(fmax(flat_out, arrival), apart);
    return true;
}

EngineState run_until(Run *run, Cycle cycle, GError **error) {
    EngineState state = runtime_run_until(run->runtime, cycle, error);
    if (state == ENGINE_FAILED && run->runtime->engine->error->code == STATUS_PROGRAM_FAULT)
        schedule_blame(run->schedule, error);
    if (state == ENGINE_FINISHED && run->pipeline->period_cycles > 0 &&
        !find_shortest_period(run, error))
        return ENGINE_FAILED;
    if (state != ENGINE_FINISHED || run->pipeline->skips_checks)
        return state;
    if (!checks_run(run->pipeline, error))
        return ENGINE_FAILED;
    if (run->stages->len > 1 && accuracy_has_narrow_types(run->pipeline))
        compare_with_float32(run);
    return state;
}

double run_progress(const Run *run) {
    double executed = (double)run->runtime->past_operations, useful = 0;
    for (guint i = 0; i < run->stages->len; i++)
        useful += (double)MAX(run_stage_at(run, i)->plan->useful_operations, 0);
    for (guint i = 0; i < run->runtime->engine->tasks->len; i++)
        executed += (double)runtime_task_at(run->runtime, i)->operations;
    return useful > 0 ? MIN(executed / useful / (double)run->pipeline->frames, 1) : 0;
}
