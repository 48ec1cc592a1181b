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
    Shape wanted;      // of an output, if the user says or expects one; otherwise of rank 0
} Argument;

GPtrArray *arguments_new(const ts_kernel *kernel, Mark mark);
// NULL if there is none.
Argument *arguments_find(const ts_plan *plan, const char *name);
// Where an input and an output have one name, ports_find gives the output.
Argument *arguments_find_among(const ts_plan *plan, const char *name, bool outputs);
// Gives an input its values, and takes the reference.
void argument_give(Argument *argument, Tensor *tensor, Mark mark);

// A part of plan_build, once the problem's keys are settled.
void arguments_allocate(ts_plan *plan);

// Fills the inputs that were not given.
bool arguments_generate(ts_plan *plan, GError **error);
int64_t arguments_input_words(const ts_plan *plan);
