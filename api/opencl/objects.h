// OpenCL's objects. Each has a file of its name for its calls, and holds those that it points to.
#pragma once

#include "api/opencl/handle.h"
#include "frontends/opencl/host/binary.h"
#include "frontends/opencl/host/call.h"

// NOLINTBEGIN(*-reserved-*identifier): the standard's headers name these structs.

struct _cl_platform_id {
    Handle handle;
};

// The chip, or some of its clusters.
struct _cl_device_id {
    Handle handle;
    cl_device_id parent; // NULL for the chip
    int first_cluster, clusters;
    GArray *partition;   // the properties that it was made with
    int64_t cache_bytes; // of each L2, or CACHE_BYTES_AUTO
    bool is_linearized;
};

typedef void(CL_CALLBACK *ErrorCallback)(const char *message, const void *details, size_t bytes,
                                         void *data);

struct _cl_context {
    Handle handle;
    GPtrArray *devices;
    GArray *properties;
    ErrorCallback on_error;
    void *error_data;
};

struct _cl_command_queue {
    Handle handle;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    GQueue unfinished; // its commands' events, oldest first
    cl_event barrier;  // the last among those, or NULL
};

typedef struct {
    void *pointer;
    size_t offset, bytes;
    bool is_written;
} Mapping;

struct _cl_mem {
    Handle handle;
    cl_context context;
    cl_mem parent; // of a sub-buffer
    cl_mem_flags flags;
    ts_buffer *memory; // a sub-buffer shares its parent's
    size_t offset, bytes;
    void *host_memory;   // that the driver has allocated for it, or NULL
    GArray *mappings;    // of Mapping
    GArray *destructors; // of Callback
    bool is_awaited;     // the program has released it, and those wait for its commands
};

struct _cl_program {
    Handle handle;
    cl_context context;
    GPtrArray *devices;
    char *source;     // NULL if it came from a binary, or from linking
    Bitcode *bitcode; // NULL until it is compiled
    BinaryKind kind;
    GPtrArray *kernels; // of OpenclProgram, once it is built
    int kernel_objects;
    bool tells_of_arguments; // its source was compiled with -cl-kernel-arg-info
    cl_build_status status;
    char *options, *log;
};

typedef struct {
    bool is_set;
    cl_mem buffer;   // which a kernel does not hold
    uint64_t serial; // that buffer's
    size_t local_bytes;
} KernelArgument;

struct _cl_kernel {
    Handle handle;
    cl_program program;
    const OpenclProgram *code;
    uint64_t *slots; // the values of the arguments that are no pointers
    KernelArgument *arguments;
    bool invalidates, flushes;
};

struct _cl_event {
    Handle handle;
    cl_context context;
    cl_command_queue queue; // NULL for a user event, and for a buffer's first values
    cl_command_type type;
    cl_int status;
    Cycle queued, submitted, start, end;
    struct Work *work; // until it has ended; NULL if its command has nothing to do

    GList link;            // in its queue
    bool follows_all;      // that came before it in its queue
    int unfinished_before; // the commands that it is waiting for
    bool follows_failure;  // in its wait list
    GArray *followers;     // of Follower
    GArray *callbacks;     // of Callback
    Cycle poll_cycles;     // how long the host has last waited before it looked
};

// NOLINTEND(*-reserved-*identifier)

static inline bool event_has_ended(cl_event event) {
    return event->status <= CL_COMPLETE;
}

// A device counts with its sub-devices.
static inline bool devices_include(const GPtrArray *devices, cl_device_id device) {
    if (!handle_is(device, KIND_DEVICE))
        return false;
    return g_ptr_array_find((GPtrArray *)devices, device, NULL) ||
           devices_include(devices, device->parent);
}

// A list that holds them, and has each only once.
static inline GPtrArray *devices_new(const cl_device_id *devices, cl_uint count) {
    GPtrArray *list = g_ptr_array_new_with_free_func(handle_let_go);
    for (cl_uint i = 0; i < count; i++)
        if (!g_ptr_array_find(list, devices[i], NULL))
            g_ptr_array_add(list, handle_hold(devices[i]));
    return list;
}

static inline char *buffer_data(cl_mem buffer) {
    return buffer->memory->data + buffer->offset;
}
