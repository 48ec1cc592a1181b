// An OpenCL kernel in a plan, as a host program would set it up. What fails here refuses the plan.
#pragma once

#include "frontends/opencl/device/dispatch.h"
#include "frontends/opencl/host/layout.h"
#include "frontends/opencl/host/program.h"
#include "models/plan/arguments.h"

// A buffer that is an argument. The ports may be NULL.
typedef struct {
    Layout layout;
    Argument *input, *output;
    Object *object;
    char *values;             // in the kernel's layout; NULL if those are the tensor's own words
    bool is_written, is_sent; // by the kernel; by the host
} Binding;

typedef struct {
    Dispatch dispatch;
    ts_plan *plan;
    const Program *program;
    Binding *bindings;
    int binding_count;
} Invocation;

// ndrange.c: the mode, and the global and local sizes.
void ndrange_read(Invocation *invocation);

// arguments.c: gives each argument its value or its buffer.
void arguments_bind(Invocation *invocation);

// buffers.c: sizes and fills one, and makes its output's tensor. `node` is its entry in `args`.
void buffers_bind(const Invocation *invocation, Binding *binding, const Node *node);
// Once the ports have buffers: joins the objects to them.
void buffers_attach(Invocation *invocation);
// After the run: fills the outputs' tensors.
void buffers_collect(const Invocation *invocation);

// costs.c: what each block takes on the plan's machine.
void costs_settle(Invocation *invocation);
// After the run: adds the cycles of each cause to those of its line. Returns the operations.
int64_t costs_by_line(const Invocation *invocation, Cycle (*lines)[CAUSE_COUNT]);

// profile.c: after the run. Returns the operations executed.
int64_t profile_make(const Invocation *invocation);
