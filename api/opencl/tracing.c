#include "api/opencl/tracing.h"

#include <errno.h>

static Trace *trace;
static bool has_begun;
static GArray *early_calls; // of HostSpan, from before the first command

void tracing_end(void) {
    if (!trace)
        return;
    g_autoptr(GError) error = NULL;
    if (trace_commit(trace, &error))
        setup_confirm_trace(&driver.setup);
    else
        callbacks_explain(NULL, 0, "%s", error->message);
    g_clear_pointer(&trace, trace_free);
}

static Trace *open_trace(GError **error) {
    const Setup *setup = &driver.setup;
    if (!setup_claim_trace(setup)) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s is left out of the trace, which shows the first process to use the device",
                  program_invocation_short_name);
        return NULL;
    }
    g_autofree char *title =
        g_strdup_printf("%s on %s", program_invocation_short_name, driver.machine->name);
    TraceOptions options = {setup->trace.path, setup->trace.from, setup->trace.to,
                            setup->trace.tiles};
    return trace_new(driver.runtime, title, options, error);
}

void tracing_begin(void) {
    if (has_begun || !driver.setup.trace.path)
        return;
    has_begun = true;
    g_autoptr(GArray) calls = g_steal_pointer(&early_calls);
    g_autoptr(GError) error = NULL;
    if (!(trace = open_trace(&error))) {
        callbacks_explain(NULL, 0, "%s", error->message);
        return;
    }
    for (guint i = 0; calls && i < calls->len; i++)
        trace_add_host_span(trace, g_array_index(calls, HostSpan, i));
}

static const char *track_of_thread(void) {
    static _Thread_local const char *track;
    static int threads;
    if (!track) {
        g_autofree char *name = g_strdup_printf("calls of thread %d", threads++);
        track = g_intern_string(name);
    }
    return track;
}

void tracing_add_call(const char *name, Cycle start) {
    if (!driver.setup.trace.path)
        return;
    HostSpan span = {track_of_thread(), "call", name, start, driver_now(), NULL};
    if (has_begun) {
        tracing_add_command(span);
        return;
    }
    if (!early_calls)
        early_calls = g_array_new(false, false, sizeof(HostSpan));
    g_array_append_val(early_calls, span);
}

void tracing_add_command(HostSpan span) {
    if (trace)
        trace_add_host_span(trace, span);
}
