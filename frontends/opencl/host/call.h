// A launch as a host program describes it, on buffers that the runtime has already.
#pragma once

#include "frontends/opencl/device/dispatch.h"
#include "frontends/opencl/host/program.h"
#include "models/plan/plan.h"

// What a parameter that is a pointer points to.
typedef struct {
    const ts_buffer *buffer; // NULL for local memory, and for a null pointer
    int64_t offset, bytes;
    bool is_constant; // a write to it is a fault
} Pointee;

enum { CACHE_BYTES_AUTO = -1 };

typedef struct {
    const OpenclProgram *program;
    const uint64_t *slots;   // of the parameters that are no pointers
    const Pointee *pointees; // by parameter

    Mode mode;
    int dimensions;
    int64_t global[3], local[3], offset[3];

    int first_cluster, clusters;
    int64_t reserved_bytes; // of each scratchpad, by buffers
    int64_t cache_bytes;    // of each L2
    bool invalidates, flushes;
    int64_t group_cycle_limit;
} KernelCall;

// A placed plan, for runtime_launch. Only the program, the buffers and the machine must outlive it.
ts_plan *kernel_call_plan(const KernelCall *call, Machine *machine, GError **error);
// What such a plan's kernel has printed so far, as its own bytes.
const char *kernel_call_printed(const ts_plan *plan);
