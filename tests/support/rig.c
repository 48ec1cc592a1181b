#include "tests/support/rig.h"

static RigDef current;
static bool keeps_values;
static ts_buffer *output;

static void run(ts_task *task, const void *arguments) {
    const Rig *rig = arguments;
    current.run(task, rig);
    if (keeps_values && rig->index == 0)
        ts_copy(task, ts_range(output, 0, current.words), ts_range(rig->local, 0, current.words));
}

static void plan_rig(ts_plan *plan) {
    int count = current.tasks;
    Rig *rigs = ts_host_memory(plan, count, sizeof *rigs);
    ts_task *tasks[RIG_MOST_TASKS];
    ts_barrier *barrier = ts_barrier_new(plan, "all");
    output = ts_tensor_buffer(plan, "y");
    for (int i = 0; i < count; i++) {
        ts_task_def def = {run, &rigs[i], .role = TS_MEMORY};
        if (current.spreads)
            def.place = ts_in_cluster(i);
        tasks[i] = ts_task_new(plan, def, "task%d", i);
        rigs[i] = (Rig){i, ts_tensor_buffer(plan, "x"),
                        ts_local_new(plan, tasks[i], "local", current.words), .barrier = barrier};
        rigs[i].output = output;
        rigs[i].first = rigs[0].local;
        ts_barrier_join(barrier, tasks[i]);
    }
    for (int i = 0; count > 1 && i < count; i++)
        rigs[i].out = rigs[(i + 1) % count].in =
            ts_channel_new(plan, (ts_channel_def){"ring", tasks[i], .to = tasks[(i + 1) % count]});
}

static void count_up(ts_plan *plan, float *words, int64_t count) {
    (void)plan;
    for (int64_t i = 0; i < count; i++)
        words[i] = (float)i;
}

const ts_kernel *rig_kernel(RigDef def) {
    static char shape[32];
    static const ts_tensor inputs[] = {{"x", shape, .generate = count_up}, {0}};
    static const ts_tensor outputs[] = {{"y", .shape = shape}, {0}};
    static const ts_kernel kernel = {"rig", .inputs = inputs, .outputs = outputs,
                                     .stream = plan_rig};
    current = def;
    keeps_values = false;
    g_snprintf(shape, sizeof shape, "%d", (int)def.words);
    return &kernel;
}

Tensor *rig_values(RigDef def, const char *machine) {
    g_autoptr(Node) experiment = experiment_of("machine: %s", machine);
    const ts_kernel *kernel = rig_kernel(def);
    Tensor *values[2];
    keeps_values = true;
    for (int strict = 0; strict < 2; strict++) {
        GError *error = NULL;
        g_autoptr(Run) simulation =
            run_new(experiment, (RunOptions){{.strict = strict}, .kernel = kernel}, &error);
        ck_assert_msg(simulation && run_until(simulation, CYCLE_NEVER, &error) == ENGINE_FINISHED,
                      "%s", error->message);
        values[strict] =
            argument_read(arguments_find(run_stage_at(simulation, 0)->plan, "y"), NULL);
    }
    ck_assert(memcmp(values[0]->words, values[1]->words, (size_t)def.words * sizeof(float)) == 0);
    tensor_unref(values[1]);
    return values[0];
}

int64_t rig_cycles(RigDef def, const char *machine) {
    g_autoptr(json_t) report = sound_report_of(rig_kernel(def), "machine: %s", machine);
    return integer_at(report, "cycles");
}
