// Every call of the API starts with one of these two, and has the driver to itself until it
// returns.
#pragma once

#include "api/opencl/query.h"
#include "api/opencl/tracing.h"

typedef struct {
    const char *name; // NULL if it stays out of the trace
    Cycle start;
} ApiCall;

static inline ApiCall api_call_begin(const char *name) {
    driver_lock();
    return (ApiCall){driver.runtime ? name : NULL, driver.runtime ? driver_now() : 0};
}

static inline void api_call_end(const ApiCall *call) {
    if (call->name)
        tracing_add_call(call->name, call->start);
    callbacks_run_due();
    driver_unlock();
}

#define API_CALL_NAMED(name)                                                                       \
    G_GNUC_UNUSED __attribute__((cleanup(api_call_end))) ApiCall api_call = api_call_begin(name)
#define API_CALL API_CALL_NAMED(__func__)
// For questions, arguments and references, which would only crowd the trace.
#define QUIET_API_CALL API_CALL_NAMED(NULL)
