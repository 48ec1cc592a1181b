#include "study/classify/measure.h"

#include "study/classify/dependence.h"
#include "study/experiment/report.h"

#include <math.h>

static void start_recording(Dataflow *dataflow, ts_plan *plan) {
    for (guint i = 0; i < plan->tasks->len; i++)
        ((ts_task *)plan->tasks->pdata[i])->dataflow = dataflow;
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        for (int64_t j = 0;
             argument->buffer && !argument->is_output && j < ts_buffer_words(argument->buffer); j++)
            argument->buffer->words[j] = dataflow_add_input(dataflow, argument->buffer->words[j]);
    }
}

// Puts the values back in the tensors, for the check, and returns the outputs' words.
static GArray *end_recording(const Dataflow *dataflow, ts_plan *plan) {
    GArray *outputs = g_array_new(false, false, sizeof(float));
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        int64_t count = argument->buffer ? ts_buffer_words(argument->buffer) : 0;
        if (count && argument->is_output)
            g_array_append_vals(outputs, argument->buffer->words, (guint)count);
        for (int64_t j = 0; j < count; j++)
            argument->buffer->words[j] = dataflow_value(dataflow, argument->buffer->words[j]);
    }
    return outputs;
}

static json_t *describe(const json_t *report, double size, Dependence found, guint outputs) {
    double q = report_number(report, "q");
    json_t *point =
        json_pack("{so sI sf so}", "n",
                  size == floor(size) ? json_integer((json_int_t)size) : json_real(size), "w",
                  (json_int_t)found.w, "q", q, "w_over_q",
                  q > 0 ? json_real((double)found.w / q) : json_null());
    json_object_update_new(
        point, json_pack("{sO sI si sI sO sO}", "w_declared", report_get(report, "w"),
                         "w_reachable", (json_int_t)found.reachable, "outputs", (int)outputs,
                         "outputs_sampled", (json_int_t)found.sampled, "ops",
                         report_get(report, "ops"), "verified", report_get(report, "verified")));
    return point;
}

static json_t *refuse(const ts_plan *plan, const char *cause, GError **error) {
    mark_fail(plan->mark, error, "%s cannot be classified: %s", plan->kernel->name, cause);
    return NULL;
}

json_t *measure_dataflow(const Node *experiment, const ts_kernel *kernel, const char *size_key,
                         GError **error) {
    g_autoptr(Run) run =
        run_new(experiment, (RunOptions){.engine.strict = true, .kernel = kernel}, error);
    if (!run)
        return NULL;
    Stage *stage = run_stage_at(run, 0);
    ts_plan *plan = stage->plan;
    const Setting *size = settings_find(plan->problem, size_key);
    if (!size || size->value.real <= 0)
        return refuse(plan, "the first problem key of its sweep must be a size", error);
    if (!arguments_input_words(plan))
        return refuse(plan, "it has no input words", error);
    // A node is at most two operations.
    if (arguments_input_words(plan) + plan->useful_operations / 2 >= DATAFLOW_MAX_NODES)
        return json_null();
    g_autoptr(Dataflow) dataflow = dataflow_new();
    start_recording(dataflow, plan);
    if (engine_run(run->engine, CYCLE_NEVER) == ENGINE_FAILED) {
        if (!dataflow->is_full)
            g_propagate_error(error, g_error_copy(run->engine->error));
        return dataflow->is_full ? json_null() : NULL;
    }
    g_autoptr(GArray) outputs = end_recording(dataflow, plan);
    if (!stage_check(stage, error))
        return NULL;
    g_autoptr(json_t) report = report_new(run);
    if ((double)dataflow->operations != report_number(report, "ops.executed"))
        return refuse(plan, "only arithmetic through tilesim.h is recorded", error);
    return describe(report, size->value.real,
                    dependence_measure(dataflow, (float *)outputs->data, outputs->len),
                    outputs->len);
}
