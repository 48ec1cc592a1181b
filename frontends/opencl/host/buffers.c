// Global buffers: their shapes, layouts and first values.
#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/limits.h"
#include "frontends/opencl/host/values.h"

#include <inttypes.h>

// With nothing else to go by, an output has an element for each work-item.
static Shape output_shape(const Dispatch *dispatch, const Binding *binding) {
    if (binding->output->shape.rank)
        return binding->output->shape;
    if (binding->input)
        return binding->input->shape;
    Shape shape = {.rank = dispatch->dimensions};
    for (int axis = 0; axis < shape.rank; axis++) {
        int dimension = shape.rank - 1 - axis;
        shape.sizes[axis] = dispatch->global[dimension] + dispatch->offset[dimension];
    }
    if (binding->parameter->layout->field_count > 1)
        shape.sizes[shape.rank++] = binding->parameter->layout->field_count;
    return shape;
}

// A buffer that `problem.args` describes is an input like any other.
static Argument *input_of_node(ts_plan *plan, const Binding *binding, const Node *node) {
    const char *name = binding->parameter->name;
    const Layout *layout = binding->parameter->layout;
    if (binding->input)
        plan_refuse_at(plan, node->mark, "argument '%s' is in both problem.args and inputs", name);
    if (node->kind == NODE_SCALAR || node_get(node, "local") ||
        (node->kind == NODE_LIST && !node_count(node)))
        plan_refuse_at(plan, node->mark,
                       "argument '%s' is a global buffer (%s): give it a file in inputs, a list of "
                       "values, or {shape: [...], fill: random}",
                       name, layout->name);
    Tensor *values = node->kind == NODE_LIST ? values_of_list(node, name, &plan->refusal)
                                             : values_of_fill(plan, node, layout, &plan->refusal);
    if (!values)
        plan_escape(plan);
    // The last axis is what tells triples from quadruples.
    int64_t count = shape_words(&values->shape);
    bool is_in_doubt = values_are_padded_triples(layout) && count % 12 == 0;
    for (guint length = 3; is_in_doubt && length <= 4; length++)
        if (values_come_in_lists_of(node, length))
            values->shape = (Shape){2, .sizes = {count / length, length}};
    return arguments_add_input(plan, name, values, node->mark);
}

static void expect_size(ts_plan *plan, const Binding *binding, const Argument *whole, Mark mark) {
    const Layout *layout = whole->layout;
    const char *name = binding->parameter->name;
    int64_t count = shape_words(&whole->shape);
    int64_t initial = binding->input ? shape_words(&binding->input->shape) : 0;
    int64_t most = limits_buffer_bytes(plan->machine);
    if (initial > count)
        plan_refuse_at(plan, mark,
                       "'%s' starts with %" PRId64 " values, but as an output it has %" PRId64,
                       name, initial, count);
    if (!layout_is_uniform(layout) && count % layout->field_count)
        plan_refuse_at(plan, mark,
                       "argument '%s' (%s) has %" PRId64
                       " numbers in each struct, but there are %" PRId64,
                       name, layout->name, layout->field_count, count);
    if (count > most || layout_bytes(layout, count) > most)
        plan_refuse_at(plan, mark, "buffer '%s' is past the device's limit of %" PRId64 " bytes",
                       name, most);
    if (binding->parameter->space == SPACE_CONSTANT &&
        layout_bytes(layout, count) > CONSTANT_BUFFER_BYTES)
        plan_note(plan, mark,
                  "__constant '%s' is larger than the %d bytes that the device promises", name,
                  CONSTANT_BUFFER_BYTES);
}

static Layout *fit_layout(ts_plan *plan, const Binding *binding, const Argument *whole) {
    Layout *declared = binding->parameter->layout;
    const Argument *input = binding->input;
    const Shape *shape =
        input && shape_last_size(&input->shape) == 3 ? &input->shape : &whole->shape;
    if (values_are_padded_triples(declared) && shape_last_size(shape) % 12 == 0)
        plan_note(
            plan, whole->mark,
            "the numbers of '%s' (%s) are taken four at a time, the fourth as padding, but may "
            "be triples (a shape that ends in 3, or in 4, says which)",
            binding->parameter->name, declared->name);
    return values_fit_layout(declared, shape);
}

void buffers_bind(const Invocation *invocation, Binding *binding, const Node *node) {
    ts_plan *plan = invocation->plan;
    if (node)
        binding->input = input_of_node(plan, binding, node);
    Argument *input = binding->input, *output = binding->output;
    if (output)
        output->shape = output_shape(&invocation->dispatch, binding);
    Argument *whole = output ? output : input;
    whole->layout = fit_layout(plan, binding, whole);
    if (input && output) {
        input->layout = layout_ref(output->layout);
        input->updated = output;
    }
    expect_size(plan, binding, whole, (input ? input : output)->mark);
    binding->object->bytes = layout_bytes(whole->layout, shape_words(&whole->shape));
}

void buffers_attach(Invocation *invocation) {
    for (int i = 0; i < invocation->binding_count; i++) {
        const Binding *binding = &invocation->bindings[i];
        ts_buffer *buffer = (binding->output ? binding->output : binding->input)->buffer;
        buffer->is_read_only = !binding->parameter->is_written;
        binding->object->buffer = buffer;
        binding->object->is_written = binding->parameter->is_written;
    }
}
