// Matches what the experiment gives to what the kernel declares.
#include "study/opencl/job.h"
#include "study/opencl/values.h"

#include <inttypes.h>

static const json_t *declared(const Job *job) {
    return json_object_get(job->program->summary, "arguments");
}

// Names may differ only in case, so an exact match wins.
static const json_t *argument_named(const Job *job, const char *name) {
    const json_t *found = NULL;
    size_t i;
    json_t *argument;
    json_array_foreach(declared(job), i, argument)
        if (g_str_equal(summary_text(argument, "name"), name) ||
            (!found && names_match(summary_text(argument, "name"), name)))
            found = argument;
    return found;
}

static bool is_buffer(const json_t *argument) {
    return json_is_true(json_object_get(argument, "is_pointer")) &&
           summary_integer(argument, "space") != SPACE_LOCAL;
}

static void expect_known(const Job *job, const char *name, Mark mark, bool wants_buffer) {
    const json_t *argument = argument_named(job, name);
    if (argument && wants_buffer && !is_buffer(argument))
        job_refuse(job, mark, "argument '%s' (%s) is no global buffer: give it in problem.args",
                   name, summary_text(argument, "type"));
    if (argument)
        return;
    size_t count = json_array_size(declared(job));
    const char **names = ts_host_memory(job->plan, (int64_t)count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = summary_text(json_array_get(declared(job), i), "name");
    char *hint = error_hint(name, names);
    g_ptr_array_add(job->plan->host_memory, hint);
    job_refuse(job, mark, "kernel %s has no argument '%s'%s",
               summary_text(job->program->summary, "entry"), name, hint);
}

static const Node *entry_for(const Job *job, const Node *map, const json_t *argument) {
    for (guint i = 0; i < node_count(map); i++)
        if (argument_named(job, node_at(map, i)->key) == argument &&
            node_at(map, i)->kind != NODE_NULL)
            return node_at(map, i);
    return NULL;
}

static Port *port_for(const Job *job, const json_t *argument, bool is_output) {
    Port *port = ports_find_among(job->plan, summary_text(argument, "name"), is_output);
    return port && argument_named(job, port->spec->name) == argument ? port : NULL;
}

static void bind_value(const Job *job, const json_t *argument, const Node *node, char *place) {
    const char *name = summary_text(argument, "name");
    Layout layout = layout_of(job->plan, argument);
    Tensor *tensor = values_of_list(node, name, &job->plan->refusal);
    if (!tensor)
        plan_escape(job->plan);
    layout_fit(&layout, &tensor->shape);
    int64_t count = shape_words(&tensor->shape);
    if (count != layout.field_count) {
        tensor_unref(tensor);
        job_refuse(job, node->mark,
                   "argument '%s' is of type %s, which takes %" PRId64 " number%s, not %" PRId64,
                   name, layout.name, layout.field_count, layout.field_count > 1 ? "s" : "", count);
    }
    values_store(job, tensor, &layout, place, name, node->mark);
}

static int64_t local_bytes(const Job *job, const Node *node) {
    Value value = {0};
    if (node_count(node) != 1 || !node_get(node, "local") ||
        g_strcmp0(node_get(node, "local")->text, "auto") == 0)
        job_refuse(job, node->mark,
                   "argument '%s' is __local, and takes its size, such as {local: 1 KiB}",
                   node->key);
    if (!parameter_parse(local_keys, node_get(node, "local"), "", &value, &job->plan->refusal))
        plan_escape(job->plan);
    return value.integer;
}

static void bind(Job *job, const json_t *argument, const Node *given, uint64_t *slots) {
    Launch *launch = &job->launch;
    const char *name = summary_text(argument, "name");
    const Node *node = entry_for(job, given, argument);
    Port *input = port_for(job, argument, false), *output = port_for(job, argument, true);
    uint64_t *slot = &slots[summary_integer(argument, "slot")];
    bool is_pointer = json_is_true(json_object_get(argument, "is_pointer"));
    if (!node && !input && !output)
        job_refuse(job, settings_mark(job->plan->problem, "args"),
                   "argument '%s' (%s) is missing: %s", name, summary_text(argument, "type"),
                   is_buffer(argument) ? "name it in inputs or outputs, or give it {shape: [...], "
                                         "fill: random} in problem.args"
                   : is_pointer        ? "give it a size, such as {local: 1 KiB}, in problem.args"
                                       : "give it a value in problem.args");
    if (!is_pointer) {
        bind_value(job, argument, node, (char *)slot);
        return;
    }
    *slot = (uint64_t)launch->object_count << OFFSET_BITS;
    Object *object = &launch->objects[launch->object_count++];
    *object = (Object){name, (AddressSpace)summary_integer(argument, "space"), .cluster = -1};
    if (!is_buffer(argument)) {
        object->bytes = local_bytes(job, node);
        return;
    }
    Binding *binding = &job->bindings[job->binding_count++];
    *binding = (Binding){layout_of(job->plan, argument), input, output, object,
                         .is_written = json_is_true(json_object_get(argument, "is_written"))};
    buffers_bind(job, binding, node);
}

static void read_places(const Job *job) {
    static const Parameter cluster = {"a buffer's cluster", PARAMETER_INTEGER, .preset = "0"};
    const Node *places = settings_find(job->plan->mapping, "in_scratchpad")->value.node;
    if (!node_expect(places, NODE_MAP, "mapping.in_scratchpad", &job->plan->refusal))
        plan_escape(job->plan);
    for (guint i = 0; i < node_count(places); i++)
        expect_known(job, node_at(places, i)->key, node_at(places, i)->key_mark, true);
    for (int i = 0; i < job->binding_count; i++) {
        Object *object = job->bindings[i].object;
        const Node *place = entry_for(job, places, argument_named(job, object->name));
        Value value = {.integer = -1};
        if (place && !parameter_parse(&cluster, place, "", &value, &job->plan->refusal))
            plan_escape(job->plan);
        object->cluster = value.integer;
    }
}

void arguments_bind(Job *job) {
    ts_plan *plan = job->plan;
    const Node *given = settings_find(plan->problem, "args")->value.node;
    if (!node_expect(given, NODE_MAP, "problem.args", &plan->refusal))
        plan_escape(plan);
    for (guint i = 0; i < node_count(given); i++)
        expect_known(job, node_at(given, i)->key, node_at(given, i)->key_mark, false);
    for (guint i = 0; i < plan->ports->len; i++) {
        const Port *port = plan->ports->pdata[i];
        expect_known(job, port->spec->name, port->mark, true);
    }
    uint64_t *slots =
        ts_host_memory(plan, summary_integer(job->program->summary, "slots"), sizeof *slots);
    job->launch.arguments = slots;
    job->bindings = ts_host_memory(plan, (int64_t)json_array_size(declared(job)), sizeof(Binding));
    for (size_t i = 0; i < json_array_size(declared(job)); i++)
        bind(job, json_array_get(declared(job), i), given, slots);
    read_places(job);
}
