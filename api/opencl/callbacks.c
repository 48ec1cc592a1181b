#include "api/opencl/callbacks.h"

#include <stdio.h>

static GQueue due;
static uint64_t added, returned; // so far
static _Thread_local bool is_callers_thread;

static void call(const Callback *callback) {
    driver_unlock();
    if (callback->kind == CALLBACK_EVENT)
        callback->on_event(callback->subject, callback->status, callback->data);
    else if (callback->kind == CALLBACK_DESTRUCTOR)
        callback->on_free(callback->subject, callback->data);
    else
        callback->on_error(callback->subject, NULL, 0, callback->data);
    driver_lock();

    if (callback->kind == CALLBACK_EVENT)
        handle_let_go(callback->subject);
    else if (callback->kind == CALLBACK_ERROR)
        g_free(callback->subject);
}

static void *call_all(void *unused) {
    is_callers_thread = true;
    driver_lock();
    for (;;) {
        while (!due.length)
            driver_sleep(G_MAXINT64);
        g_autofree Callback *callback = g_queue_pop_head(&due);
        call(callback);
        returned++;
        driver_wake();
    }
    return unused;
}

void callbacks_add_due(Callback callback) {
    static pid_t has_thread;
    driver_start_thread(&has_thread, call_all);
    g_queue_push_tail(&due, g_memdup2(&callback, sizeof callback));
    added++;
    driver_wake();
}

// A callback may need a lock that the program holds around this very call. So the wait is given up
// after a while, and sooner once that has happened.
bool callbacks_run_due(void) {
    static int64_t patience = G_TIME_SPAN_SECOND;
    static uint64_t awaited; // by any call so far
    if (is_callers_thread || awaited == added)
        return false;
    uint64_t last = awaited = added;
    int64_t until = g_get_monotonic_time() + patience;
    while (returned < last && g_get_monotonic_time() < until)
        driver_sleep(until);
    if (returned < last)
        patience = 10 * G_TIME_SPAN_MILLISECOND;
    return true;
}

cl_int callbacks_explain(cl_context context, cl_int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "tilesim: %s\n", message);
    if (context && context->on_error)
        callbacks_add_due((Callback){CALLBACK_ERROR, .on_error = context->on_error,
                                     context->error_data, g_steal_pointer(&message)});
    return code;
}
