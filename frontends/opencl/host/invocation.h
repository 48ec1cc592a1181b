// An OpenCL kernel in a plan, with its arguments and its NDRange, as a host program would set it
// up. What fails here refuses the plan.
#pragma once

#include "frontends/opencl/device/dispatch.h"
#include "frontends/opencl/host/program.h"
#include "models/plan/arguments.h"

// A global buffer that is an argument. Either of the plan's two arguments may be NULL.
typedef struct {
    const KernelParameter *parameter;
    Argument *input, *output;
    Object *object;
} Binding;

typedef struct {
    Dispatch dispatch;
    ts_plan *plan;
    const Summary *summary;
    Binding *bindings;
    int binding_count;
} Invocation;

// invocation.c: one launch, with the default L2, that has no arguments and no NDRange yet. It lasts
// as long as the plan.
Invocation *invocation_new(ts_plan *plan, const OpenclProgram *program);
// Its dispatch's `on_end`: gives the plan its notes, its operations and a profile of every line.
void invocation_conclude(Dispatch *dispatch);

// ndrange.c: the mode, and the global and local sizes.
void ndrange_read(Invocation *invocation);

// arguments.c: gives each parameter its value or its buffer.
void arguments_bind(Invocation *invocation);

// buffers.c: gives a buffer's arguments their shape and layout. `node` is its entry in `args`.
void buffers_bind(const Invocation *invocation, Binding *binding, const Node *node);
// Once the arguments have buffers: joins the objects to them.
void buffers_attach(Invocation *invocation);

// costs.c: what each block takes on the plan's machine.
void costs_settle(Invocation *invocation);
// After the run: adds the cycles of each cause to those of its line. Returns the operations.
int64_t costs_by_line(const Invocation *invocation, Cycle (*lines)[CAUSE_COUNT]);
// After the run: a bit for each kind of instruction that it executed.
uint64_t costs_executed_kinds(const Invocation *invocation);

// profile.c: after the run. Returns the operations executed.
int64_t profile_make(const Invocation *invocation);
