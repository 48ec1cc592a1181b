// The program's own functions. A thread of the driver's calls them in turn, without the lock.
#pragma once

#include "api/opencl/driver.h"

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

void callbacks_add_due(Callback callback);
// Waits until those that are due have returned, so that what they enqueue has its simulated time.
// Returns whether there were any.
bool callbacks_run_due(void);

// Says on standard error, and to the context's callback, what an error code cannot. Returns the
// code. The context may be NULL.
cl_int callbacks_explain(cl_context context, cl_int code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
