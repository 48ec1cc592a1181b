#include "frontends/opencl/host/kernel.h"

#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/limits.h"
#include "sim/arithmetic.h"

#include <string.h>

static const struct ts_driver driver = {
    .problem =
        (const Parameter[]){
            {"entry", PARAMETER_TEXT, .help = "The __kernel function, if the file has several"},
            {"global", PARAMETER_TREE, .help = "Work-items in each of 1 to 3 dimensions"},
            {"offset", PARAMETER_TREE, .help = "The first global id in each dimension"},
            {"args", PARAMETER_TREE,
             .help = "By name: a number, a list, {local: SIZE}, or {shape, fill, low, high}"},
            {"options", PARAMETER_TEXT, .help = "Build options, as clBuildProgram takes them"},
            {"defines", PARAMETER_TREE, .help = "Macros by name, which a sweep can vary"},
            {"link", PARAMETER_TREE, .help = "C files whose functions the kernel calls"},
            {"launches", PARAMETER_INTEGER, "Times that it is launched, on the same buffers",
             .preset = "1", .minimum = 1, .maximum = 1e6},
            {"invalidate_before", PARAMETER_BOOLEAN, "Empty the caches before each launch",
             .preset = "true"},
            {"flush_after", PARAMETER_BOOLEAN,
             "After each launch, wait until its stores are in DDR", .preset = "true"},
            {"operations", PARAMETER_INTEGER,
             .help = "C(N), for E; auto is the floating-point operations executed"},
            {0},
        },
    .mapping =
        (const Parameter[]){
            {"local", PARAMETER_TREE, .help = "Work-items of a group, in each dimension"},
            {"mode", PARAMETER_CHOICE,
             "An item on each PE; a group on each PE; or one item on each cluster",
             .choices = "spmd, linearized, native"},
            {"cache_bytes", PARAMETER_BYTES,
             .help = "Of each scratchpad, to be a cache that its PEs share; auto is none",
             .unit = "bytes", .maximum = 1 << 30},
            {"in_scratchpad", PARAMETER_TREE,
             .help = "From a global buffer's name to the cluster that holds it"},
            {0},
        },
};

static void read_sites(Invocation *invocation) {
    const json_t *sites = json_object_get(invocation->program->summary, "sites");
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->site_count = (int)json_array_size(sites);
    dispatch->sites = ts_host_memory(invocation->plan, dispatch->site_count, sizeof(Site));
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *row = json_array_get(sites, i);
        const json_t *place = json_array_get(json_object_get(invocation->program->summary, "lines"),
                                             (size_t)summary_item(row, 0));
        dispatch->sites[i] = (Site){.space = (AddressSpace)summary_item(row, 1),
                                    .bytes = summary_item(row, 2),
                                    .flags = (int)summary_item(row, 3),
                                    .file = json_string_value(json_array_get(place, 0)),
                                    .line = (int)summary_item(place, 1),
                                    .line_index = (int)summary_item(row, 0)};
    }
}

static void read_objects(Invocation *invocation) {
    const json_t *summary = invocation->program->summary,
                 *objects = json_object_get(summary, "objects");
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->object_count = 1 + (int)json_array_size(objects);
    dispatch->objects = ts_host_memory(
        invocation->plan,
        dispatch->object_count + (int64_t)json_array_size(json_object_get(summary, "arguments")),
        sizeof(Object));
    dispatch->objects[0] = (Object){"", .cluster = -1};
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *row = json_array_get(objects, i);
        Object *object = &dispatch->objects[i + 1];
        *object = (Object){summary_text(row, "name"), (AddressSpace)summary_integer(row, "space"),
                           summary_integer(row, "bytes"), .step = (int)summary_integer(row, "step"),
                           .cluster = -1};
        if (object->space == SPACE_GLOBAL || object->space == SPACE_CONSTANT) {
            object->buffer =
                ts_global_new(invocation->plan, object->name, divide_up(object->bytes, WORD_BYTES));
            memcpy(object->buffer->words, program_data(invocation->program, i),
                   (size_t)object->bytes);
        }
    }
}

static void conclude(Dispatch *dispatch) {
    const Invocation *invocation = CONTAINER_OF(dispatch, Invocation, dispatch);
    const Value *stated = &settings_find(invocation->plan->problem, "operations")->value;
    buffers_collect(invocation);
    int64_t executed = profile_make(invocation);
    invocation->plan->useful_operations = stated->known ? stated->integer : executed;
}

static void validate(ts_plan *plan) {
    if (!limits_has_opencl(plan->machine))
        ts_refuse(
            plan, NULL,
            "OpenCL needs scratchpads, DMA and DDR, which machine %s lacks (coolidge has them)",
            plan->machine->name);
    Invocation *invocation = plan->state = ts_host_memory(plan, 1, sizeof *invocation);
    invocation->plan = plan;
    invocation->program = program_load(plan);
    // A cache has whole sets.
    int64_t set_bytes = DEVICE_SHARED_WAYS * plan->machine->cache.line_bytes;
    invocation->dispatch = (Dispatch){
        .steps = invocation->program->steps,
        .step_count = (int)summary_integer(invocation->program->summary, "steps"),
        .frame_bytes = summary_integer(invocation->program->summary, "frame_bytes"),
        .launches = ts_integer(plan, "problem.launches"),
        .invalidates = ts_integer(plan, "problem.invalidate_before"),
        .flushes = ts_integer(plan, "problem.flush_after"),
        .shared_cache_bytes =
            round_up(settings_find(plan->mapping, "cache_bytes")->value.integer, set_bytes),
        .on_end = conclude,
    };
    if (invocation->dispatch.shared_cache_bytes > plan->machine->scratchpad.bytes)
        ts_refuse(plan, "mapping.cache_bytes",
                  "mapping.cache_bytes is more than the scratchpad's %" G_GINT64_FORMAT,
                  plan->machine->scratchpad.bytes);
    read_sites(invocation);
    read_objects(invocation);
    costs_settle(invocation);
    ndrange_read(invocation);
    arguments_bind(invocation);
}

static void plan_tasks(ts_plan *plan) {
    Invocation *invocation = plan->state;
    buffers_attach(invocation);
    dispatch_plan(plan, &invocation->dispatch);
}

const ts_kernel opencl_kernel = {
    .name = "A .cl file",
    .summary = "A kernel in OpenCL C 1.2",
    .validate = validate,
    .blocked = plan_tasks,
    .driver = &driver,
};

static ts_tensor *tensors_named_in(const Node *map, GString *key) {
    ts_tensor *table = g_new0(ts_tensor, node_count(map) + 1), *next = table;
    for (guint i = 0; map && map->kind == NODE_MAP && i < node_count(map); i++) {
        if (node_at(map, i)->kind == NODE_NULL)
            continue;
        *next++ = (ts_tensor){g_intern_string(node_at(map, i)->key), .shape = "any"};
        g_string_append_printf(key, "\n%s", node_at(map, i)->key);
    }
    g_string_append(key, "\n");
    return table;
}

const ts_kernel *opencl_kernel_of(const char *path, const Node *stage) {
    static GHashTable *kernels; // by path and ports
    g_autoptr(GString) key = g_string_new(path);
    g_autofree ts_tensor *inputs = tensors_named_in(node_get(stage, "inputs"), key);
    g_autofree ts_tensor *outputs = tensors_named_in(node_get(stage, "outputs"), key);
    if (!kernels)
        kernels = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(kernels, key->str)) {
        ts_kernel kernel = opencl_kernel;
        kernel.name = g_intern_string(path);
        kernel.inputs = g_steal_pointer(&inputs);
        kernel.outputs = g_steal_pointer(&outputs);
        g_hash_table_insert(kernels, g_strdup(key->str), g_memdup2(&kernel, sizeof kernel));
    }
    return g_hash_table_lookup(kernels, key->str);
}
