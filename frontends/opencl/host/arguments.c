// Matches what the experiment gives to what the kernel declares.
#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/values.h"

#include <inttypes.h>

static const json_t *declared(const Invocation *invocation) {
    return json_object_get(invocation->program->summary, "arguments");
}

// Names may differ only in case, so an exact match wins.
static const json_t *parameter_named(const Invocation *invocation, const char *name) {
    const json_t *found = NULL;
    size_t i;
    json_t *parameter;
    json_array_foreach(declared(invocation), i, parameter)
        if (g_str_equal(summary_text(parameter, "name"), name) ||
            (!found && names_match(summary_text(parameter, "name"), name)))
            found = parameter;
    return found;
}

static bool is_buffer(const json_t *parameter) {
    return json_is_true(json_object_get(parameter, "is_pointer")) &&
           summary_integer(parameter, "space") != SPACE_LOCAL;
}

static void expect_known(const Invocation *invocation, const char *name, Mark mark,
                         bool wants_buffer) {
    const json_t *parameter = parameter_named(invocation, name);
    if (parameter && wants_buffer && !is_buffer(parameter))
        plan_refuse_at(invocation->plan, mark,
                       "argument '%s' (%s) is no global buffer: give it in problem.args", name,
                       summary_text(parameter, "type"));
    if (parameter)
        return;
    size_t count = json_array_size(declared(invocation));
    const char **names = ts_host_memory(invocation->plan, (int64_t)count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = summary_text(json_array_get(declared(invocation), i), "name");
    char *hint = error_hint(name, names);
    g_ptr_array_add(invocation->plan->host_memory, hint);
    plan_refuse_at(invocation->plan, mark, "kernel %s has no argument '%s'%s",
                   summary_text(invocation->program->summary, "entry"), name, hint);
}

static const Node *entry_for(const Invocation *invocation, const Node *map,
                             const json_t *parameter) {
    for (guint i = 0; i < node_count(map); i++)
        if (parameter_named(invocation, node_at(map, i)->key) == parameter &&
            node_at(map, i)->kind != NODE_NULL)
            return node_at(map, i);
    return NULL;
}

static Argument *argument_for(const Invocation *invocation, const json_t *parameter,
                              bool is_output) {
    Argument *argument =
        arguments_find_among(invocation->plan, summary_text(parameter, "name"), is_output);
    return argument && parameter_named(invocation, argument->spec->name) == parameter ? argument
                                                                                      : NULL;
}

static void bind_value(const Invocation *invocation, const json_t *parameter, const Node *node,
                       char *place) {
    const char *name = summary_text(parameter, "name");
    Layout layout = layout_of(invocation->plan, parameter);
    Tensor *tensor = values_of_list(node, name, &invocation->plan->refusal);
    if (!tensor)
        plan_escape(invocation->plan);
    layout_fit(&layout, &tensor->shape);
    int64_t count = shape_words(&tensor->shape);
    if (count != layout.field_count) {
        tensor_unref(tensor);
        plan_refuse_at(
            invocation->plan, node->mark,
            "argument '%s' is of type %s, which takes %" PRId64 " number%s, not %" PRId64, name,
            layout.name, layout.field_count, layout.field_count > 1 ? "s" : "", count);
    }
    values_store(invocation, tensor, &layout, place, name, node->mark);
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
    return value.integer;
}

static void bind(Invocation *invocation, const json_t *parameter, const Node *given,
                 uint64_t *slots) {
    Dispatch *dispatch = &invocation->dispatch;
    const char *name = summary_text(parameter, "name");
    const Node *node = entry_for(invocation, given, parameter);
    Argument *input = argument_for(invocation, parameter, false),
             *output = argument_for(invocation, parameter, true);
    uint64_t *slot = &slots[summary_integer(parameter, "slot")];
    bool is_pointer = json_is_true(json_object_get(parameter, "is_pointer"));
    if (!node && !input && !output)
        plan_refuse_at(invocation->plan, settings_mark(invocation->plan->problem, "args"),
                       "argument '%s' (%s) is missing: %s", name, summary_text(parameter, "type"),
                       is_buffer(parameter)
                           ? "name it in inputs or outputs, or give it {shape: [...], "
                             "fill: random} in problem.args"
                       : is_pointer ? "give it a size, such as {local: 1 KiB}, in problem.args"
                                    : "give it a value in problem.args");
    if (!is_pointer) {
        bind_value(invocation, parameter, node, (char *)slot);
        return;
    }
    *slot = (uint64_t)dispatch->object_count << OFFSET_BITS;
    Object *object = &dispatch->objects[dispatch->object_count++];
    *object = (Object){name, (AddressSpace)summary_integer(parameter, "space"), .cluster = -1};
    if (!is_buffer(parameter)) {
        object->bytes = local_bytes(invocation, node);
        return;
    }
    Binding *binding = &invocation->bindings[invocation->binding_count++];
    *binding = (Binding){layout_of(invocation->plan, parameter), input, output, object,
                         .is_written = json_is_true(json_object_get(parameter, "is_written"))};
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
    uint64_t *slots =
        ts_host_memory(plan, summary_integer(invocation->program->summary, "slots"), sizeof *slots);
    invocation->dispatch.arguments = slots;
    invocation->bindings =
        ts_host_memory(plan, (int64_t)json_array_size(declared(invocation)), sizeof(Binding));
    for (size_t i = 0; i < json_array_size(declared(invocation)); i++)
        bind(invocation, json_array_get(declared(invocation), i), given, slots);
    read_places(invocation);
}
