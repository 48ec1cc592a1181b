// The one chip of a process, and the lock that every call takes.
//
// The host's own work takes no simulated time. The chip's clock moves only while the host waits,
// so the times of a program do not depend on the computer that runs it.
#pragma once

#include "api/opencl/objects.h"
#include "models/runtime/runtime.h"
#include "study/exec/ledger.h"

typedef struct {
    cl_platform_id platform;
    cl_device_id device; // NULL if the machine could not be read
    Machine *machine;
    Runtime *runtime;
    int64_t linearized_items; // the most in a work-group
    Setup setup;
    Ledger ledger;
} Driver;

extern Driver driver;

static inline Cycle driver_now(void) {
    return engine_now(driver.runtime->engine);
}

// While a thread has the lock, it has C's locale and the default rounding, whatever the program
// has chosen.
void driver_lock(void);
void driver_unlock(void);
// Gives up after a moment.
bool driver_try_lock(void);
// Without the lock meanwhile: until driver_wake, or a time of g_get_monotonic_time.
void driver_sleep(int64_t until);
void driver_wake(void);

// One of the program's functions. They are called in turn, without the lock.
typedef struct {
    enum { CALLBACK_EVENT, CALLBACK_DESTRUCTOR, CALLBACK_ERROR } kind;
    union {
        void(CL_CALLBACK *on_event)(cl_event event, cl_int status, void *data);
        void(CL_CALLBACK *on_free)(cl_mem buffer, void *data);
        ErrorCallback on_error;
    };
    void *data;
    void *subject; // the event, which is held; the buffer; or the message, which is owned
    cl_int status;
} Callback;

void driver_add_due_callback(Callback callback);
// Returns whether there were any.
bool driver_run_callbacks(void);

// Says on standard error, and to the context's callback, what an error code cannot. Returns the
// code. The context may be NULL.
cl_int driver_explain(cl_context context, cl_int code, const char *format, ...) G_GNUC_PRINTF(3, 4);
