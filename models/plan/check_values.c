// How a kernel's check reads its tensors.
#include "models/plan/arguments.h"

#include <inttypes.h>

static const float *copy_as_floats(ts_plan *plan, const ts_buffer *buffer) {
    float *words = ts_host_memory(plan, buffer_elements(buffer), sizeof *words);
    for (int64_t i = 0; i < buffer_elements(buffer); i++)
        words[i] = (float)buffer_load(buffer, i);
    return words;
}

static void expect_checking(ts_plan *plan, const char *name) {
    if (!plan->is_checking)
        ts_refuse(plan, NULL, "kernel %s asks for the values of '%s' outside its check",
                  plan->kernel->name, name);
}

static void expect_within(ts_plan *plan, const ts_buffer *tensor, int64_t first, int64_t count) {
    expect_checking(plan, tensor->name);
    if (first < 0 || count > buffer_elements(tensor) - first)
        ts_refuse(plan, NULL, "the check of kernel %s reads past '%s', from number %" PRId64,
                  plan->kernel->name, tensor->name, first);
}

double ts_number_at(ts_plan *plan, const ts_buffer *tensor, int64_t index) {
    expect_within(plan, tensor, index, 1);
    return buffer_load(tensor, index);
}

void ts_read_numbers(ts_plan *plan, const ts_buffer *tensor, int64_t first, int64_t count,
                     double *numbers) {
    expect_within(plan, tensor, first, count);
    if (tensor->is_float32)
        for (int64_t i = 0; i < count; i++)
            numbers[i] = tensor->words[first + i];
    else
        for (int64_t i = 0; i < count; i++)
            numbers[i] = buffer_load(tensor, first + i);
}

const float *ts_tensor_values(ts_plan *plan, const char *name) {
    expect_checking(plan, name);
    const ts_buffer *buffer = ts_tensor_buffer(plan, name);
    Argument *argument = arguments_find(plan, name);
    if (!argument->words)
        argument->words = buffer->is_float32 ? buffer->words : copy_as_floats(plan, buffer);
    return argument->words;
}
