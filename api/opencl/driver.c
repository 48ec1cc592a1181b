#include "api/opencl/driver.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>

Driver driver;

static GMutex lock;
static GCond change;
static GQueue due_callbacks;

static _Thread_local struct {
    locale_t locale;
    fenv_t arithmetic;
} programs_own;

static void enter(void) {
    static locale_t plain;
    if (!plain)
        plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    programs_own.locale = uselocale(plain);
    fegetenv(&programs_own.arithmetic);
    fesetenv(FE_DFL_ENV);
}

void driver_lock(void) {
    g_mutex_lock(&lock);
    enter();
}

bool driver_try_lock(void) {
    enum { TRIES = 100, MICROSECONDS_BETWEEN = 10000 };
    for (int i = 0; i < TRIES; i++) {
        if (g_mutex_trylock(&lock)) {
            enter();
            return true;
        }
        g_usleep(MICROSECONDS_BETWEEN);
    }
    return false;
}

void driver_unlock(void) {
    fesetenv(&programs_own.arithmetic);
    uselocale(programs_own.locale);
    g_mutex_unlock(&lock);
}

void driver_sleep(int64_t until) {
    if (until == G_MAXINT64)
        g_cond_wait(&change, &lock);
    else
        g_cond_wait_until(&change, &lock, until);
}

void driver_wake(void) {
    g_cond_broadcast(&change);
}

void driver_add_due_callback(Callback callback) {
    g_queue_push_tail(&due_callbacks, g_memdup2(&callback, sizeof callback));
}

static void run_callback(const Callback *callback) {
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

// What falls due in a callback's own calls waits until it has returned, so that a chain of them
// needs no more stack than one.
bool driver_run_callbacks(void) {
    static _Thread_local bool is_in_callback;
    if (is_in_callback || g_queue_is_empty(&due_callbacks))
        return false;
    is_in_callback = true;
    for (Callback *callback; (callback = g_queue_pop_head(&due_callbacks)); g_free(callback))
        run_callback(callback);
    is_in_callback = false;
    return true;
}

cl_int driver_explain(cl_context context, cl_int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "tilesim: %s\n", message);
    if (context && context->on_error)
        driver_add_due_callback((Callback){CALLBACK_ERROR, .on_error = context->on_error,
                                           context->error_data, g_steal_pointer(&message)});
    return code;
}
