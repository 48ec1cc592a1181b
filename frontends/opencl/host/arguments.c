// Matches what the experiment gives to what the kernel declares.
#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/values.h"

#include <inttypes.h>

// Names may differ only in case, so an exact match wins.
static const KernelParameter *parameter_named(const Invocation *invocation, const char *name) {
    const KernelParameter *found = NULL;
    for (guint i = 0; i < invocation->summary->parameters->len; i++) {
        const KernelParameter *parameter = summary_parameter(invocation->summary, i);
        if (g_str_equal(parameter->name, name) || (!found && names_match(parameter->name, name)))
            found = parameter;
    }
    return found;
}

static bool is_buffer(const KernelParameter *parameter) {
    return parameter->is_pointer && parameter->space != SPACE_LOCAL;
}

static void expect_known(const Invocation *invocation, const char *name, Mark mark,
                         bool wants_buffer) {
    ts_plan *plan = invocation->plan;
    const Summary *summary = invocation->summary;
    const KernelParameter *parameter = parameter_named(invocation, name);
    if (parameter && wants_buffer && !is_buffer(parameter))
        plan_refuse_at(plan, mark,
                       "argument '%s' (%s) is no global buffer: give it in problem.args", name,
                       parameter->layout->name);
    if (parameter)
        return;
    const char **names = ts_host_memory(plan, summary->parameters->len + 1, sizeof *names);
    for (guint i = 0; i < summary->parameters->len; i++)
        names[i] = summary_parameter(summary, i)->name;
    char *hint = error_hint(name, names);
    g_ptr_array_add(plan->host_memory, hint);
    plan_refuse_at(plan, mark, "kernel %s has no argument '%s'%s", summary->entry, name, hint);
}

static const Node *entry_for(const Invocation *invocation, const Node *map,
                             const KernelParameter *parameter) {
    for (guint i = 0; i < node_count(map); i++)
        if (parameter_named(invocation, node_at(map, i)->key) == parameter &&
            node_at(map, i)->kind != NODE_NULL)
            return node_at(map, i);
    return NULL;
}

static Argument *argument_for(const Invocation *invocation, const KernelParameter *parameter,
                              bool is_output) {
    Argument *argument = arguments_find_among(invocation->plan, parameter->name, is_output);
    return argument && parameter_named(invocation, argument->spec->name) == parameter ? argument
                                                                                      : NULL;
}

static bool store_value(ts_plan *plan, const KernelParameter *parameter, const Node *node,
                        char *place, GError **error) {
    g_autoptr(Tensor) values = values_of_list(node, parameter->name, error);
    if (!values)
        return false;
    g_autoptr(Layout) layout = values_fit_layout(parameter->layout, &values->shape);
    g_autoptr(Layout) as_written = layout_of_type(values->type);
    int64_t count = shape_words(&values->shape);
    if (count != layout->field_count)
        return mark_fail(node->mark, error,
                         "argument '%s' is of type %s, which takes %" PRId64
                         " number%s, not %" PRId64,
                         parameter->name, layout->name, layout->field_count,
                         layout->field_count > 1 ? "s" : "", count);
    Losses losses = layout_convert(place, layout, values->data, as_written, count, false);
    return argument_accept_losses(plan, parameter->name, layout, count, losses, node->mark, error);
}

static int64_t local_bytes(const Invocation *invocation, const Node *node) {
    Value value = {0};
    if (node_count(node) != 1 || !node_get(node, "local") ||
        g_strcmp0(node_get(node, "local")->text, "auto") == 0)
        plan_refuse_at(invocation->plan, node->mark,
                       "argument '%s' is __local, and takes its size, such as {local: 1 KiB}",
                       node->key);
    if (!parameter_parse(local_keys, node_get(node, "local"), "", &value,
                         &invocation->plan->refusal))
        plan_escape(invocation->plan);
    if (value.note)
        g_ptr_array_add(invocation->plan->notes, g_strdup(value.note));
    return value.integer;
}

_Noreturn static void refuse_missing(ts_plan *plan, const KernelParameter *parameter) {
    const char *advice = "give it a value in problem.args";
    if (is_buffer(parameter))
        advice =
            "name it in inputs or outputs, or give it {shape: [...], fill: random} in problem.args";
    else if (parameter->is_pointer)
        advice = "give it a size, such as {local: 1 KiB}, in problem.args";
    ts_refuse(plan, "problem.args", "argument '%s' (%s) is missing: %s", parameter->name,
              parameter->layout->name, advice);
}

static void bind(Invocation *invocation, const KernelParameter *parameter, const Node *given,
                 uint64_t *slots) {
    ts_plan *plan = invocation->plan;
    Dispatch *dispatch = &invocation->dispatch;
    const Node *node = entry_for(invocation, given, parameter);
    Argument *input = argument_for(invocation, parameter, false);
    Argument *output = argument_for(invocation, parameter, true);
    uint64_t *slot = &slots[parameter->slot];
    if (!node && !input && !output)
        refuse_missing(plan, parameter);
    if (!parameter->is_pointer) {
        if (!store_value(plan, parameter, node, (char *)slot, &plan->refusal))
            plan_escape(plan);
        return;
    }
    *slot = (uint64_t)dispatch->object_count << OFFSET_BITS;
    Object *object = &dispatch->objects[dispatch->object_count++];
    *object = (Object){parameter->name, parameter->space, .cluster = -1};
    if (!is_buffer(parameter)) {
        object->bytes = local_bytes(invocation, node);
        return;
    }
    Binding *binding = &invocation->bindings[invocation->binding_count++];
    *binding = (Binding){parameter, input, output, object};
    buffers_bind(invocation, binding, node);
}

static void read_places(const Invocation *invocation) {
    static const Parameter cluster = {"a buffer's cluster", PARAMETER_INTEGER, .preset = "0"};
    const Node *places = settings_find(invocation->plan->mapping, "in_scratchpad")->value.node;
    if (!node_expect(places, NODE_MAP, "mapping.in_scratchpad", &invocation->plan->refusal))
        plan_escape(invocation->plan);
    for (guint i = 0; i < node_count(places); i++)
        expect_known(invocation, node_at(places, i)->key, node_at(places, i)->key_mark, true);
    for (int i = 0; i < invocation->binding_count; i++) {
        Object *object = invocation->bindings[i].object;
        const Node *place =
            entry_for(invocation, places, parameter_named(invocation, object->name));
        Value value = {.integer = -1};
        if (place && !parameter_parse(&cluster, place, "", &value, &invocation->plan->refusal))
            plan_escape(invocation->plan);
        object->cluster = value.integer;
    }
}

void arguments_bind(Invocation *invocation) {
    ts_plan *plan = invocation->plan;
    const Node *given = settings_find(plan->problem, "args")->value.node;
    if (!node_expect(given, NODE_MAP, "problem.args", &plan->refusal))
        plan_escape(plan);
    for (guint i = 0; i < node_count(given); i++)
        expect_known(invocation, node_at(given, i)->key, node_at(given, i)->key_mark, false);
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        expect_known(invocation, argument->spec->name, argument->mark, true);
    }
    const Summary *summary = invocation->summary;
    uint64_t *slots = ts_host_memory(plan, summary->slot_count, sizeof *slots);
    invocation->dispatch.arguments = slots;
    invocation->bindings = ts_host_memory(plan, summary->parameters->len, sizeof(Binding));
    for (guint i = 0; i < summary->parameters->len; i++)
        bind(invocation, summary_parameter(summary, i), given, slots);
    read_places(invocation);
}
