// An OpenCL kernel in a plan, as a host program would set it up. What fails here refuses the plan.
#pragma once

#include "kernels/opencl/launch.h"
#include "models/plan/ports.h"
#include "study/opencl/layout.h"
#include "study/opencl/program.h"

// A buffer that is an argument. The ports may be NULL.
typedef struct {
    Layout layout;
    Port *input, *output;
    Object *object;
    char *values;             // in the kernel's layout; NULL if those are the tensor's own words
    bool is_written, is_sent; // by the kernel; by the host
} Binding;

typedef struct {
    Launch launch;
    ts_plan *plan;
    const Program *program;
    Binding *bindings;
    int binding_count;
} Job;

// ndrange.c: the mode, and the global and local sizes.
void ndrange_read(Job *job);

// arguments.c: gives each argument its value or its buffer.
void arguments_bind(Job *job);

// buffers.c: sizes and fills one, and makes its output's tensor. `node` is its entry in `args`.
void buffers_bind(const Job *job, Binding *binding, const Node *node);
// Once the ports have buffers: joins the objects to them.
void buffers_attach(Job *job);
// After the run: fills the outputs' tensors.
void buffers_collect(const Job *job);

// costs.c: what each block takes on the plan's machine.
void costs_settle(Job *job);
// After the run: adds the cycles of each cause to those of its line. Returns the operations.
int64_t costs_by_line(const Job *job, Cycle (*lines)[CAUSE_COUNT]);

// profile.c: after the run. Returns the operations executed.
int64_t profile_make(const Job *job);

// Refuses the plan, at a place of the caller's choosing.
_Noreturn void job_refuse(const Job *job, Mark mark, const char *format, ...) G_GNUC_PRINTF(3, 4);
