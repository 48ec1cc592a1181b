// Global buffers: their sizes and first values, and their way back into tensors.
#include "study/opencl/job.h"
#include "study/opencl/limits.h"
#include "study/opencl/values.h"

#include <inttypes.h>
#include <string.h>

// With nothing else to go by, an output has an element for each work-item.
static Shape output_shape(const Job *job, const Binding *binding, const Tensor *initial) {
    if (binding->output->wanted.rank || initial)
        return binding->output->wanted.rank ? binding->output->wanted : initial->shape;
    Shape shape = {.rank = job->launch.dimensions};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] =
            job->launch.global[shape.rank - 1 - axis] + job->launch.offset[shape.rank - 1 - axis];
    if (binding->layout.field_count > 1)
        shape.sizes[shape.rank++] = binding->layout.field_count;
    return shape;
}

// A new reference, or NULL for an output that starts as zeros.
static Tensor *initial_values(const Job *job, const Binding *binding, const Node *node) {
    ts_plan *plan = job->plan;
    const char *name = binding->object->name;
    if (!node)
        return binding->input ? tensor_ref(binding->input->tensor) : NULL;
    if (binding->input)
        job_refuse(job, node->mark, "argument '%s' is in both problem.args and inputs", name);
    if (node->kind == NODE_SCALAR || node_get(node, "local") ||
        (node->kind == NODE_LIST && !node_count(node)))
        job_refuse(job, node->mark,
                   "argument '%s' is a global buffer (%s): give it a file in inputs, a list of "
                   "values, or {shape: [...], fill: random}",
                   name, binding->layout.name);
    Tensor *tensor = node->kind == NODE_LIST
                         ? values_of_list(node, name, &plan->refusal)
                         : values_of_fill(plan, node, &binding->layout, &plan->refusal);
    if (!tensor)
        plan_escape(plan);
    return tensor;
}

static bool size_buffer(const Job *job, Binding *binding, const Tensor *initial, Mark mark,
                        GError **error) {
    Object *object = binding->object;
    Layout *layout = &binding->layout;
    Shape shape = binding->output ? output_shape(job, binding, initial) : initial->shape;
    int64_t count = shape_words(&shape);
    layout_fit(layout, &shape);
    if (initial && shape_words(&initial->shape) > count)
        return mark_fail(mark, error,
                         "'%s' starts with %" PRId64 " values, but as an output it has %" PRId64,
                         object->name, shape_words(&initial->shape), count);
    if (!layout->is_uniform && count % layout->field_count)
        return mark_fail(mark, error,
                         "argument '%s' (%s) has %" PRId64
                         " numbers in each struct, but there are %" PRId64,
                         object->name, layout->name, layout->field_count, count);
    int64_t most = limits_buffer_bytes(job->plan->machine);
    if (count > most || (object->bytes = layout_bytes(layout, count)) > most)
        return mark_fail(mark, error, "buffer '%s' is past the device's limit of %" PRId64 " bytes",
                         object->name, most);
    if (object->space == SPACE_CONSTANT && object->bytes > CONSTANT_BUFFER_BYTES)
        plan_note(job->plan, mark,
                  "__constant '%s' is larger than the %d bytes that the device promises",
                  object->name, CONSTANT_BUFFER_BYTES);
    return !binding->output ||
           (binding->output->tensor = tensor_new_of(&shape, layout_tensor_type(layout), error));
}

void buffers_bind(const Job *job, Binding *binding, const Node *node) {
    Mark mark = node ? node->mark : (binding->input ? binding->input : binding->output)->mark;
    Tensor *initial = initial_values(job, binding, node);
    if (!size_buffer(job, binding, initial, mark, &job->plan->refusal)) {
        tensor_unref(initial);
        plan_escape(job->plan);
    }
    bool is_words = layout_is_words(&binding->layout);
    if (is_words && binding->output) {
        if (initial)
            memcpy(binding->output->tensor->words, initial->words,
                   (size_t)shape_words(&initial->shape) * WORD_BYTES);
    } else if (!is_words || !binding->input || binding->is_written) {
        binding->values = ts_host_memory(job->plan, binding->object->bytes + WORD_BYTES, 1);
        if (initial && is_words)
            memcpy(binding->values, initial->words, (size_t)binding->object->bytes);
        else if (initial)
            values_store(job, g_steal_pointer(&initial), &binding->layout, binding->values,
                         binding->object->name, mark);
    }
    binding->is_sent = binding->input || node;
    job->plan->own_input_words += node ? binding->object->bytes / WORD_BYTES : 0;
    tensor_unref(initial);
}

// A port's buffer is the one that a pipeline hands over, so the kernel's values move into it.
void buffers_attach(Job *job) {
    for (int i = 0; i < job->binding_count; i++) {
        const Binding *binding = &job->bindings[i];
        const Port *port = binding->output ? binding->output : binding->input;
        ts_buffer *buffer = port ? port->buffer : buffer_new(binding->object->name, 0, NULL);
        if (!port)
            g_ptr_array_add(job->plan->buffers, buffer);
        if (binding->values)
            buffer->words = (float *)(void *)binding->values;
        buffer->bytes = binding->object->bytes;
        buffer->is_read_only = !binding->is_written;
        binding->object->buffer = buffer;
    }
}

void buffers_collect(const Job *job) {
    for (int i = 0; i < job->binding_count; i++) {
        const Binding *binding = &job->bindings[i];
        Tensor *tensor = binding->output && binding->values ? binding->output->tensor : NULL;
        for (int64_t at = 0, count = tensor ? shape_words(&tensor->shape) : 0; at < count; at++)
            tensor_set(tensor, at, layout_load(&binding->layout, binding->values, at));
    }
}
