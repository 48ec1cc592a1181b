#include "viz/trace/trace.h"

#include "sim/arithmetic.h"
#include "viz/recorder/labels.h"
#include "viz/trace/pe_track.h"
#include "viz/trace/resource_track.h"

struct Trace {
    Watcher watcher;
    Engine *engine;
    TaskLabels *labels;
    Output *output;
    Scope scope;
    GArray *pes;       // of PeTrack, by tile
    GArray *resources; // of ResourceTrack, by id
    char buffer[1 << 16];
};

// A full disk ends the run at once, and not after hours.
static void check_output(Trace *trace) {
    if (ferror_unlocked(trace->output->stream) && !trace->engine->error)
        output_commit(trace->output, &trace->engine->error);
}

static const TaskLabel *traced_actor(Trace *trace, const Task *task) {
    const TaskLabel *label = labels_of_task(trace->labels, task);
    return trace->scope.has_tile[label->tile] ? label : NULL;
}

static PeTrack *pe_of(const Trace *trace, int tile) {
    return &g_array_index(trace->pes, PeTrack, tile);
}

static void hear_task(Watcher *watcher, const Task *task, Cause cause, Cycle start, Cycle end) {
    Trace *trace = CONTAINER_OF(watcher, Trace, watcher);
    const TaskLabel *label = traced_actor(trace, task);
    if (label)
        pe_track_add(pe_of(trace, label->tile), &trace->scope, label, cause, start, end);
    check_output(trace);
}

static void hear_resource(Watcher *watcher, const Resource *resource, double start, double end,
                          int64_t bytes) {
    Trace *trace = CONTAINER_OF(watcher, Trace, watcher);
    if ((guint)resource->id >= trace->resources->len)
        g_array_set_size(trace->resources, (guint)resource->id + 1);
    resource_track_add(&g_array_index(trace->resources, ResourceTrack, resource->id), &trace->scope,
                       resource, start, end, (double)bytes);
    check_output(trace);
}

static void hear_tracepoint(Watcher *watcher, const Task *task, const Tracepoint *point) {
    Trace *trace = CONTAINER_OF(watcher, Trace, watcher);
    const TaskLabel *label = traced_actor(trace, task);
    if (label)
        pe_track_mark(pe_of(trace, label->tile), &trace->scope, label->tile, point, task->now);
}

bool trace_check_options(const Machine *machine, TraceOptions options, GError **error) {
    Scope scope;
    bool is_valid = scope_init(&scope, machine, options.from, options.to, options.tiles, error);
    scope_clear(&scope);
    return is_valid;
}

Trace *trace_new(Runtime *runtime, const char *title, TraceOptions options, GError **error) {
    const Machine *machine = runtime->machine;
    g_autoptr(Trace) trace = g_new0(Trace, 1);
    trace->watcher = (Watcher){hear_task, hear_resource, .tracepoint = hear_tracepoint};
    trace->engine = runtime->engine;
    trace->labels = labels_new(runtime);
    trace->pes = g_array_new(false, true, sizeof(PeTrack));
    g_array_set_clear_func(trace->pes, (GDestroyNotify)pe_track_clear);
    g_array_set_size(trace->pes, (guint)labels_tile_count(machine));
    trace->resources = g_array_new(false, true, sizeof(ResourceTrack));
    if (!scope_init(&trace->scope, machine, options.from, options.to, options.tiles, error) ||
        !(trace->output = output_open(options.path, error)))
        return NULL;
    setvbuf(trace->output->stream, trace->buffer, _IOFBF, sizeof trace->buffer);
    trace->scope.events = events_begin(trace->output->stream, title, machine->clock_mhz);
    runtime->engine->options.watcher = &trace->watcher;
    return g_steal_pointer(&trace);
}

void trace_add_host_span(Trace *trace, HostSpan span) {
    Scope *scope = &trace->scope;
    Cycle start = MAX(span.start, scope->from), end = MIN(span.end, scope->to);
    if (start <= end)
        events_slice(&scope->events, scope_host_track(scope, span.track), span.category, span.name,
                     (double)start, (double)end, span.values);
}

bool trace_commit(Trace *trace, GError **error) {
    const Engine *engine = trace->engine;
    Cycle end = MAX(engine->end, engine_now(engine));
    for (guint i = 0; i < engine->tasks->len; i++) {
        const Task *task = engine->tasks->pdata[i];
        if (!task->finished && task->obstacle)
            hear_task(&trace->watcher, task, task->waiting_for, task->now, end);
    }
    for (int tile = 0; tile < (int)trace->pes->len; tile++)
        pe_track_finish(pe_of(trace, tile), &trace->scope, tile, end);
    for (guint i = 0; i < trace->resources->len; i++)
        resource_track_finish(&g_array_index(trace->resources, ResourceTrack, i), &trace->scope,
                              end);
    events_end(&trace->scope.events, (double)MIN(end, trace->scope.to));
    return output_commit(trace->output, error);
}

void trace_free(Trace *trace) {
    trace->engine->options.watcher = NULL;
    output_free(trace->output);
    scope_clear(&trace->scope);
    labels_free(trace->labels);
    g_array_unref(trace->pes);
    g_array_unref(trace->resources);
    g_free(trace);
}
