#include "study/run.h"

#include "models/plan/launch.h"
#include "models/plan/placement.h"
#include "study/catalogue.h"

static const char *const experiment_keys[] = {
    "format", "machine", "kernel", "problem", "mapping", "inputs", "outputs", "seed", "sweep", NULL,
};

static const Node *require(const Node *map, const char *key, const char *example, GError **error) {
    const Node *node = node_get(map, key);
    if (!node)
        mark_fail(map->mark, error, "the experiment has no %s (add, for one, '%s: %s')", key, key,
                  example);
    return node;
}

static bool read_seed(Run *run, GError **error) {
    static const Parameter seed = {"seed", PARAMETER_INTEGER, .preset = "1"};
    const Node *node = node_get(run->experiment, "seed");
    Value value = {.integer = 1};
    if (node && !parameter_parse(&seed, node, "", &value, error))
        return false;
    run->seed = (uint64_t)value.integer;
    return true;
}

static bool read_stage(Run *run, const ts_kernel *kernel, GError **error) {
    if (!kernel) {
        const Node *name = require(run->experiment, "kernel", "matmul", error);
        if (!name || !(kernel = catalogue_read(name, error)))
            return false;
    }
    Stage *stage = stage_new(run->experiment, kernel, run->machine, run->seed, error);
    if (stage)
        g_ptr_array_add(run->stages, stage);
    return stage != NULL;
}

Run *run_new(const Node *experiment, RunOptions options, GError **error) {
    g_autoptr(Run) run = g_new0(Run, 1);
    run->experiment = node_copy(experiment);
    run->stages = g_ptr_array_new_with_free_func((GDestroyNotify)stage_free);
    if (!node_expect_keys(run->experiment, experiment_keys, "an experiment", error))
        return NULL;
    const Node *machine = require(run->experiment, "machine", "coolidge", error);
    if (!machine || !(run->machine = machine_read(machine, error)) || !read_seed(run, error) ||
        !read_stage(run, options.kernel, error))
        return NULL;
    ts_plan *plan = run_stage_at(run, 0)->plan;
    if (!plan_place(plan, error))
        return NULL;
    run->engine = engine_new(options.engine);
    run->chip = chip_new(run->machine, run->engine);
    if (!plan_launch(plan, run->chip, 0, error) || !ports_generate(plan, error))
        return NULL;
    return g_steal_pointer(&run);
}

void run_free(Run *run) {
    g_clear_pointer(&run->engine, engine_free);
    g_ptr_array_unref(run->stages);
    g_clear_pointer(&run->chip, chip_free);
    machine_free(run->machine);
    node_free(run->experiment);
    g_free(run);
}

EngineState run_until(Run *run, Cycle cycle, GError **error) {
    EngineState state = engine_run(run->engine, cycle);
    if (state == ENGINE_FAILED)
        g_propagate_error(error, g_error_copy(run->engine->error));
    for (guint i = 0; state == ENGINE_FINISHED && i < run->stages->len; i++)
        if (!stage_check(run_stage_at(run, i), error))
            return ENGINE_FAILED;
    return state;
}

double run_progress(const Run *run) {
    double executed = 0, useful = 0;
    for (guint i = 0; i < run->stages->len; i++) {
        const ts_plan *plan = run_stage_at(run, i)->plan;
        useful += (double)MAX(plan->useful_operations, 0);
        for (guint j = 0; j < plan->tasks->len; j++)
            executed += (double)((ts_task *)plan->tasks->pdata[j])->operations;
    }
    return useful > 0 ? MIN(executed / useful, 1) : 0;
}
