#include "models/plan/plan.h"

#include "sim/host_memory.h"
#include "sim/random.h"

#include <inttypes.h>

bool plan_call(ts_plan *plan, void (*function)(ts_plan *plan), GError **error) {
    jmp_buf escape;
    plan->escape = &escape;
    if (!setjmp(escape) && function)
        function(plan);
    plan->escape = NULL;
    if (!plan->refusal)
        return true;
    g_propagate_error(error, g_steal_pointer(&plan->refusal));
    return false;
}

void plan_escape(ts_plan *plan) {
    longjmp(*plan->escape, 1);
}

void plan_refuse_at(ts_plan *plan, Mark mark, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    mark_fail(mark, &plan->refusal, "%s", cause);
    g_free(cause);
    plan_escape(plan);
}

void plan_note(ts_plan *plan, Mark mark, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = mark_text(mark);
    g_ptr_array_add(plan->notes, g_strdup_printf("%s: note: %s", place, text));
}

const ts_machine *ts_machine_of(ts_plan *plan) {
    return &plan->share;
}

void plan_set_metric(ts_plan *plan, Metric metric) {
    metric.name = g_intern_string(metric.name);
    guint index = 0;
    while (index < plan->metrics->len &&
           g_array_index(plan->metrics, Metric, index).name != metric.name)
        index++;
    g_array_set_size(plan->metrics, MAX(plan->metrics->len, index + 1));
    g_array_index(plan->metrics, Metric, index) = metric;
}

void ts_metric(ts_plan *plan, const char *name, double value) {
    plan_set_metric(plan, (Metric){name, .value = value});
}

double ts_random(ts_plan *plan) {
    return random_uniform(&plan->random);
}

void *ts_host_memory(ts_plan *plan, int64_t count, size_t size) {
    void *block = count >= 0 ? host_memory_take((size_t)count + 1, MAX(size, 1)) : NULL;
    if (!block) {
        error_set(&plan->refusal, STATUS_HOST_FAULT,
                  "no host memory for kernel %s: %" PRId64 " items of %zu bytes",
                  plan->kernel->name, count, size);
        plan_escape(plan);
    }
    g_ptr_array_add(plan->host_memory, block);
    return block;
}
