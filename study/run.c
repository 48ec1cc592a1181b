#include "study/run.h"

#include "study/pipeline/handover.h"

static const char *const experiment_keys[] = {
    "format", "machine", "kernel",   "problem", "mapping",  "inputs", "outputs",    "seed",
    "sweep",  "stages",  "handover", "frames",  "deadline", "data",   "max_cycles", NULL,
};

static bool read_seed(Run *run, GError **error) {
    static const Parameter seed = {"seed", PARAMETER_INTEGER, .preset = "1"};
    const Node *node = node_get(run->experiment, "seed");
    Value value = {.integer = 1};
    if (node && !parameter_parse(&seed, node, "", &value, error))
        return false;
    run->seed = (uint64_t)value.integer;
    return true;
}

static bool read_deadline(Run *run, GError **error) {
    static const Parameter deadline = {"deadline", PARAMETER_SECONDS, .minimum = 1e-12,
                                       .maximum = 1e6};
    const Node *node = node_get(run->experiment, "deadline");
    Value value = {0};
    if (node && !parameter_parse(&deadline, node, "", &value, error))
        return false;
    run->deadline_seconds = value.real;
    return true;
}

// The flag wins over the key.
static bool read_limit(const Run *run, EngineOptions *options, GError **error) {
    static const Parameter limit = {"max_cycles", PARAMETER_INTEGER, .minimum = 1,
                                    .maximum = (double)CYCLE_LIMIT};
    const Node *node = node_get(run->experiment, "max_cycles");
    Value value = {0};
    if (node && !parameter_parse(&limit, node, "", &value, error))
        return false;
    options->max_cycles = options->max_cycles ? options->max_cycles : value.integer;
    return true;
}

static bool read_machine(Run *run, GError **error) {
    const Node *node = node_get(run->experiment, "machine");
    if (!node)
        return mark_fail(run->experiment->mark, error,
                         "the experiment has no machine (add, for one, 'machine: coolidge')");
    return (run->machine = machine_read(node, error)) != NULL;
}

static Run *prepare(const Node *experiment, RunOptions options, bool generates, GError **error) {
    g_autoptr(Run) run = g_new0(Run, 1);
    run->experiment = node_copy(experiment);
    if (!node_expect_keys(run->experiment, experiment_keys, "an experiment", error) ||
        !read_machine(run, error) || !read_seed(run, error) || !read_deadline(run, error) ||
        !read_limit(run, &options.engine, error))
        return NULL;
    run->pipeline = pipeline_read(run->experiment, run->machine,
                                  (PipelineOptions){run->seed, options.kernel, generates}, error);
    if (!run->pipeline || !handovers_settle(run->pipeline, error))
        return NULL;
    run->stages = run->pipeline->stages;
    run->engine = engine_new(options.engine);
    run->chip = chip_new(run->machine, run->engine);
    run->schedule = schedule_new(run->pipeline, run->chip, error);
    if (!run->schedule || (generates && !schedule_generate(run->schedule, error)))
        return NULL;
    return g_steal_pointer(&run);
}

Run *run_new(const Node *experiment, RunOptions options, GError **error) {
    return prepare(experiment, options, true, error);
}

Run *run_plan(const Node *experiment, GError **error) {
    return prepare(experiment, (RunOptions){0}, false, error);
}

void run_free(Run *run) {
    g_clear_pointer(&run->engine, engine_free);
    g_clear_pointer(&run->schedule, schedule_free);
    g_clear_pointer(&run->pipeline, pipeline_free);
    g_clear_pointer(&run->chip, chip_free);
    machine_free(run->machine);
    node_free(run->experiment);
    g_free(run);
}

EngineState run_until(Run *run, Cycle cycle, GError **error) {
    EngineState state = engine_run(run->engine, cycle);
    if (state == ENGINE_FAILED) {
        g_propagate_error(error, g_error_copy(run->engine->error));
        if (run->engine->error->code == STATUS_PROGRAM_FAULT)
            schedule_blame(run->schedule, error);
    }
    for (guint i = 0;
         state == ENGINE_FINISHED && !run->pipeline->skips_checks && i < run->stages->len; i++) {
        if (!stage_check(run_stage_at(run, i), error)) {
            pipeline_blame(run->pipeline, run_stage_at(run, i), error);
            return ENGINE_FAILED;
        }
    }
    return state;
}

double run_progress(const Run *run) {
    double executed = 0, useful = 0;
    for (guint i = 0; i < run->stages->len; i++)
        useful += (double)MAX(run_stage_at(run, i)->plan->useful_operations, 0);
    for (guint i = 0; i < run->engine->tasks->len; i++)
        executed += (double)run_task_at(run, i)->operations;
    return useful > 0 ? MIN(executed / useful / (double)run->pipeline->frames, 1) : 0;
}
