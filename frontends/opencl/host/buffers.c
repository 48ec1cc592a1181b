// Global buffers: their sizes and first values, and their way back into tensors.
#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/limits.h"
#include "frontends/opencl/host/values.h"

#include <inttypes.h>
#include <string.h>

// With nothing else to go by, an output has an element for each work-item.
static Shape output_shape(const Invocation *invocation, const Binding *binding,
                          const Tensor *initial) {
    if (binding->output->wanted.rank || initial)
        return binding->output->wanted.rank ? binding->output->wanted : initial->shape;
    Shape shape = {.rank = invocation->dispatch.dimensions};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] = invocation->dispatch.global[shape.rank - 1 - axis] +
                            invocation->dispatch.offset[shape.rank - 1 - axis];
    if (binding->layout.field_count > 1)
        shape.sizes[shape.rank++] = binding->layout.field_count;
    return shape;
}

// A new reference, or NULL for an output that starts as zeros.
static Tensor *initial_values(const Invocation *invocation, const Binding *binding,
                              const Node *node) {
    ts_plan *plan = invocation->plan;
    const char *name = binding->object->name;
    if (!node)
        return binding->input ? tensor_ref(binding->input->tensor) : NULL;
    if (binding->input)
        plan_refuse_at(invocation->plan, node->mark,
                       "argument '%s' is in both problem.args and inputs", name);
    if (node->kind == NODE_SCALAR || node_get(node, "local") ||
        (node->kind == NODE_LIST && !node_count(node)))
        plan_refuse_at(invocation->plan, node->mark,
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

static bool size_buffer(const Invocation *invocation, Binding *binding, const Tensor *initial,
                        Mark mark, GError **error) {
    Object *object = binding->object;
    Layout *layout = &binding->layout;
    Shape shape = binding->output ? output_shape(invocation, binding, initial) : initial->shape;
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
    int64_t most = limits_buffer_bytes(invocation->plan->machine);
    if (count > most || (object->bytes = layout_bytes(layout, count)) > most)
        return mark_fail(mark, error, "buffer '%s' is past the device's limit of %" PRId64 " bytes",
                         object->name, most);
    if (object->space == SPACE_CONSTANT && object->bytes > CONSTANT_BUFFER_BYTES)
        plan_note(invocation->plan, mark,
                  "__constant '%s' is larger than the %d bytes that the device promises",
                  object->name, CONSTANT_BUFFER_BYTES);
    return !binding->output ||
           (binding->output->tensor = tensor_new_of(&shape, layout_tensor_type(layout), error));
}

void buffers_bind(const Invocation *invocation, Binding *binding, const Node *node) {
    Mark mark = node ? node->mark : (binding->input ? binding->input : binding->output)->mark;
    Tensor *initial = initial_values(invocation, binding, node);
    if (!size_buffer(invocation, binding, initial, mark, &invocation->plan->refusal)) {
        tensor_unref(initial);
        plan_escape(invocation->plan);
    }
    bool is_words = layout_is_words(&binding->layout);
    if (is_words && binding->output) {
        if (initial)
            memcpy(binding->output->tensor->words, initial->words,
                   (size_t)shape_words(&initial->shape) * WORD_BYTES);
    } else if (!is_words || !binding->input || binding->is_written) {
        binding->values = ts_host_memory(invocation->plan, binding->object->bytes + WORD_BYTES, 1);
        if (initial && is_words)
            memcpy(binding->values, initial->words, (size_t)binding->object->bytes);
        else if (initial)
            values_store(invocation, g_steal_pointer(&initial), &binding->layout, binding->values,
                         binding->object->name, mark);
    }
    binding->is_sent = binding->input || node;
    invocation->plan->own_input_words += node ? binding->object->bytes / WORD_BYTES : 0;
    tensor_unref(initial);
}

// A port's buffer is the one that a pipeline hands over, so the kernel's values move into it.
void buffers_attach(Invocation *invocation) {
    for (int i = 0; i < invocation->binding_count; i++) {
        const Binding *binding = &invocation->bindings[i];
        const Argument *argument = binding->output ? binding->output : binding->input;
        ts_buffer *buffer =
            argument ? argument->buffer : buffer_new(binding->object->name, 0, NULL);
        if (!argument)
            g_ptr_array_add(invocation->plan->buffers, buffer);
        if (binding->values)
            buffer->words = (float *)(void *)binding->values;
        buffer->bytes = binding->object->bytes;
        buffer->is_read_only = !binding->is_written;
        binding->object->buffer = buffer;
    }
}

void buffers_collect(const Invocation *invocation) {
    for (int i = 0; i < invocation->binding_count; i++) {
        const Binding *binding = &invocation->bindings[i];
        Tensor *tensor = binding->output && binding->values ? binding->output->tensor : NULL;
        for (int64_t at = 0, count = tensor ? shape_words(&tensor->shape) : 0; at < count; at++)
            tensor_set(tensor, at, layout_load(&binding->layout, binding->values, at));
    }
}
