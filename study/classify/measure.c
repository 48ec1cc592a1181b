#include "study/classify/measure.h"

#include "study/classify/dependence.h"
#include "study/experiment/report.h"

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

static bool refuse(const ts_plan *plan, const char *cause, GError **error) {
    return mark_fail(plan->mark, error, "%s cannot be classified: %s", plan->kernel->name, cause);
}

bool measure_dataflow(Measurement *measurement, const Node *experiment, const ts_kernel *kernel,
                      const char *size_key, GError **error) {
    g_autoptr(Run) run =
        run_new(experiment, (RunOptions){.engine.strict = true, .kernel = kernel}, error);
    if (!run)
        return false;
    Stage *stage = run_stage_at(run, 0);
    ts_plan *plan = stage->plan;
    const Setting *size = settings_find(plan->problem, size_key);
    if (!size || size->value.real <= 0)
        return refuse(plan, "the first problem key of its sweep must be a size", error);
    if (!arguments_input_words(plan))
        return refuse(plan, "it has no input words", error);
    for (guint i = 0; i < plan->buffers->len; i++)
        if (!((ts_buffer *)plan->buffers->pdata[i])->is_float32)
            return refuse(plan, "only buffers of float32 can be recorded", error);
    *measurement = (Measurement){.is_too_large = true};
    // A node is at most two operations.
    if (arguments_input_words(plan) + plan->useful_operations / 2 >= DATAFLOW_MAX_NODES)
        return true;
    g_autoptr(Dataflow) dataflow = dataflow_new();
    start_recording(dataflow, plan);
    g_autoptr(GError) fault = NULL;
    if (runtime_run_until(run->runtime, CYCLE_NEVER, &fault) == ENGINE_FAILED)
        return dataflow->is_full || error_set(error, (Status)fault->code, "%s", fault->message);
    g_autoptr(GArray) outputs = end_recording(dataflow, plan);
    if (!stage_check(stage, error))
        return false;

    g_autoptr(Report) report = report_new(run);
    if (dataflow->operations != report->figures.operations.executed)
        return refuse(plan, "only arithmetic through tilesim.h is recorded", error);
    Dependence found = dependence_measure(dataflow, (float *)outputs->data, outputs->len);
    *measurement = (Measurement){
        .size = size->value.real,
        .w = found.w,
        .w_reachable = found.reachable,
        .outputs = outputs->len,
        .outputs_sampled = found.sampled,
        .figures = report->figures,
    };
    return true;
}
