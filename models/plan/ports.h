// A plan's inputs and outputs.
#pragma once

#include "models/plan/plan.h"

typedef struct {
    const ts_tensor *spec;
    bool is_output, is_given;
    Mark mark;         // where its file is named, or else the kernel
    Tensor *tensor;    // both NULL after plan_build if `only_if` leaves it out
    ts_buffer *buffer; // among the plan's buffers
    const char *path;  // of an input with no shape, which is no tensor: the kernel reads it
} Port;

GPtrArray *ports_new(const ts_kernel *kernel, Mark mark);
// NULL if there is none.
Port *ports_find(const ts_plan *plan, const char *name);
// Gives an input its values, and takes the reference.
void ports_give(Port *port, Tensor *tensor, Mark mark);

// A part of plan_build, once the problem's keys are settled.
void ports_allocate(ts_plan *plan);

// Fills the inputs that were not given.
bool ports_generate(ts_plan *plan, GError **error);
int64_t ports_input_words(const ts_plan *plan);
