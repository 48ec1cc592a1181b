// What all of OpenCL's objects start with, and how long they live.
#pragma once

// The loader's table has the calls of every version, and the driver fills all of it.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>
#include <glib.h>
#include <stdbool.h>

typedef enum {
    KIND_FREED,
    KIND_PLATFORM,
    KIND_DEVICE,
    KIND_CONTEXT,
    KIND_QUEUE,
    KIND_BUFFER,
    KIND_PROGRAM,
    KIND_KERNEL,
    KIND_EVENT,
    KIND_COUNT,
} HandleKind;

// It lives while the program has a reference to it, or another object or a command holds it.
typedef struct {
    const cl_icd_dispatch *dispatch; // the loader looks here
    HandleKind kind;
    cl_uint references, holds;
    uint64_t serial; // tells it from an earlier object in the same memory
    void (*clear)(void *object);
} Handle;

// dispatch.c fills it, before there is any handle.
extern cl_icd_dispatch dispatch_table;

// A zeroed object that starts with a Handle, and has one reference.
void *handle_new(HandleKind kind, size_t bytes, void (*clear)(void *object));

// False for NULL, for an object of another kind, and for one that has been freed.
static inline bool handle_is(const void *object, HandleKind kind) {
    return object && ((const Handle *)object)->kind == kind;
}

// The program's references. These return `invalid` for what is no such object.
cl_int handle_retain(void *object, HandleKind kind, cl_int invalid);
cl_int handle_release(void *object, HandleKind kind, cl_int invalid);

// The driver's own. Both take NULL, and the first returns its argument.
void *handle_hold(void *object);
void handle_let_go(void *object);

// The two ends of a call that makes an object. `status` may be NULL.
static inline void *refused(cl_int *status, cl_int code) {
    if (status)
        *status = code;
    return NULL;
}

static inline void *created(cl_int *status, void *object) {
    if (status)
        *status = CL_SUCCESS;
    return object;
}
