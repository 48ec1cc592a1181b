#include "api/library/queued_launch.h"

#include "models/plan/placement.h"
#include "sim/config/yaml.h"
#include "study/experiment/file.h"
#include "study/experiment/report_json.h"
#include "study/experiment/stage/buffers.h"
#include "study/experiment/stage/catalogue.h"

#include <inttypes.h>
#include <string.h>

static Node *read_map(tilesim_runtime *owner, const char *text, GError **error) {
    static const char *const keys[] = {"kernel",  "problem", "mapping",       "inputs",
                                       "outputs", "name",    "first_cluster", NULL};
    Node *map = yaml_read_unsaved(text, strlen(text), "<launch>", error);
    if (!map)
        return NULL;
    g_ptr_array_add(owner->stage_maps, map);
    if (!node_expect_keys(map, keys, "a launch", error) ||
        !node_expect(node_get(map, "name"), NODE_SCALAR, "name", error))
        return NULL;
    if (!node_get(map, "kernel"))
        mark_fail(map->mark, error, "the launch has no kernel (add, for one, 'kernel: matmul')");
    return node_get(map, "kernel") ? map : NULL;
}

// Gives each bound tensor an entry, from which an OpenCL kernel learns its arguments.
static bool add_entries(const tilesim_runtime *owner, Node *map, const tilesim_binding *bindings,
                        bool are_outputs, GError **error) {
    for (const tilesim_binding *binding = bindings; binding && binding->name; binding++) {
        g_autofree char *key =
            g_strconcat(are_outputs ? "outputs." : "inputs.", binding->name, NULL);
        g_autofree char *source = g_strconcat("the buffer for ", key, NULL);
        Mark mark = {.source = g_intern_string(source)};
        if (!g_hash_table_contains(owner->buffers, binding->buffer))
            return mark_fail(mark, error, "it is not one of this runtime's");
        const Node *written = experiment_get(map, key);
        if (written && !are_outputs)
            return mark_fail(mark, error, "that input is given twice");
        if (written)
            continue;
        Node *entry = node_new(NODE_MAP, mark);
        if (!are_outputs)
            node_put(entry, "from", node_new_scalar("a buffer", mark));
        if (!experiment_put(map, key, entry, error))
            return false;
    }
    return true;
}

static tilesim_buffer *buffer_for(const StageFile *file, const tilesim_binding *inputs,
                                  const tilesim_binding *outputs) {
    const tilesim_binding *binding = file->argument->is_output ? outputs : inputs;
    while (binding && binding->name && !names_match(binding->name, file->argument->spec->name))
        binding++;
    return binding && binding->name ? binding->buffer : NULL;
}

// The rest of an entry's keys need a pipeline's schedule.
static bool expect_plain(const Stage *stage, const StageFile *file, bool is_bound, GError **error) {
    const Argument *argument = file->argument;
    const Node *entry = node_get(node_get(stage->map, "inputs"), argument->spec->name);
    const char *obstacle = NULL;
    if (file->is_resident)
        obstacle = "`memory` (allocate its buffer in a scratchpad)";
    else if (file->bytes_per_second > 0)
        obstacle = "`rate`";
    else if (argument->is_output && file->path)
        obstacle = "file to write (give it a buffer, and read that)";
    else if (argument->spec->list_of)
        obstacle = "list, since only the run tells how long that is";
    else if (!is_bound && !argument->is_output && node_get(entry, "from"))
        obstacle = "`from` (give it a buffer)";
    return !obstacle || mark_fail(file->mark, error, "a launch takes no %s", obstacle);
}

static bool give_shapes(Stage *stage, const tilesim_binding *inputs, const tilesim_binding *outputs,
                        GError **error) {
    for (guint i = 0; i < stage->files->len; i++) {
        StageFile *file = stage_file_at(stage, i);
        const tilesim_buffer *bound = buffer_for(file, inputs, outputs);
        if (!expect_plain(stage, file, bound != NULL, error))
            return false;
        if (!bound)
            continue;
        file->shape = bound->shape;
        file->from = file->argument->is_output ? NULL : bound->buffer->name;
        file->from_type = bound->buffer->type;
    }
    return true;
}

// A pipeline would insert a conversion. Here that is the caller's to launch.
static bool expect_fit(const StageFile *file, const tilesim_buffer *bound, GError **error) {
    const Argument *argument = file->argument;
    bool has_type = layout_is_array_of(argument->layout, bound->buffer->type);
    if (has_type && argument->buffer->bytes == bound->buffer->bytes)
        return true;
    return mark_fail(file->mark, error,
                     "it has %" PRId64 " bytes of %s%s, but the kernel takes %" PRId64 " of %s%s%s",
                     bound->buffer->bytes, bound->shape.is_complex ? "complex " : "",
                     number_type_name(bound->buffer->type), argument->buffer->bytes,
                     argument->shape.is_complex ? "complex " : "", argument->layout->name,
                     has_type ? "" : " (set problem.type, or launch `convert`)");
}

static bool uses(const QueuedLaunch *queued, const tilesim_buffer *buffer) {
    return g_ptr_array_find(queued->read, buffer, NULL) ||
           g_ptr_array_find(queued->written, buffer, NULL);
}

static bool bind(QueuedLaunch *queued, const StageFile *file, tilesim_buffer *bound,
                 GError **error) {
    ts_buffer *own = file->argument->buffer;
    if (!expect_fit(file, bound, error))
        return false;
    // OpenCL has one buffer for an input and the output of the same name.
    if (own->is_bound && own->data != bound->buffer->data)
        return mark_fail(file->mark, error, "the input of that name has another buffer");
    bool overwrites = !own->is_bound && file->argument->is_output && uses(queued, bound);
    if (overwrites)
        return mark_fail(file->mark, error, "another of the kernel's tensors has the same buffer");
    runtime_bind(own, bound->buffer);
    own->has_producer |= !file->argument->is_output;
    g_ptr_array_add(own->is_read_only ? queued->read : queued->written, bound);
    return true;
}

static bool plan(QueuedLaunch *queued, const tilesim_binding *inputs,
                 const tilesim_binding *outputs, GError **error) {
    Stage *stage = queued->stage;
    Runtime *runtime = queued->owner->runtime;
    if (!stage_read_first_cluster(stage, 0, error))
        return false;
    int later_clusters = (int)runtime->machine->clusters - stage->first_cluster;
    int clusters = (int)MIN(later_clusters, stage_wanted_clusters(stage, later_clusters));
    stage->reserved_bytes = runtime_reserved_bytes(runtime, stage->first_cluster, clusters);
    if (!stage_read_files(stage, true, error) || !give_shapes(stage, inputs, outputs, error) ||
        !stage_build(stage, error) || !buffers_prepare(stage, error) ||
        !plan_place(stage->plan, error))
        return false;
    for (guint i = 0; i < stage->files->len; i++) {
        tilesim_buffer *bound = buffer_for(stage_file_at(stage, i), inputs, outputs);
        if (bound && !bind(queued, stage_file_at(stage, i), bound, error))
            return false;
    }
    // Tensors with no buffer of the caller's get their own, as in an experiment.
    return buffers_bind_plan(stage, runtime, error) && buffers_write_inputs(stage, runtime, error);
}

QueuedLaunch *queued_launch_new(tilesim_runtime *owner, const char *text,
                                const tilesim_binding *inputs, const tilesim_binding *outputs,
                                GError **error) {
    Node *map = read_map(owner, text, error);
    if (!map || !add_entries(owner, map, inputs, false, error) ||
        !add_entries(owner, map, outputs, true, error))
        return NULL;
    const ts_kernel *kernel = catalogue_read(map, error);
    if (!kernel)
        return NULL;
    g_ptr_array_add(owner->kernels, (void *)kernel);
    // The first launch draws the random inputs that an experiment would.
    uint64_t seed = stage_seed(1, (uint64_t)owner->launch_count);
    Stage *stage = stage_new(map, kernel, owner->machine, seed, NULL, error);
    if (!stage)
        return NULL;
    if (node_get(map, "name"))
        stage->name = node_get(map, "name")->text;
    g_autoptr(QueuedLaunch) queued = g_new(QueuedLaunch, 1);
    *queued = (QueuedLaunch){owner, stage, g_ptr_array_new(), .written = g_ptr_array_new(),
                             .followers = g_ptr_array_new()};
    return plan(queued, inputs, outputs, error) ? g_steal_pointer(&queued) : NULL;
}

void queued_launch_free(QueuedLaunch *queued) {
    Runtime *runtime = queued->owner->runtime;
    const GArray *own = queued->stage->buffers;
    // A runtime that is being freed has taken its buffers with it.
    for (guint i = 0; runtime && own && i < own->len; i++)
        if (g_array_index(own, StageBuffer, i).buffer)
            runtime_free_buffer(runtime, g_array_index(own, StageBuffer, i).buffer);
    stage_free(queued->stage);
    g_ptr_array_unref(queued->read);
    g_ptr_array_unref(queued->written);
    g_ptr_array_unref(queued->followers);
    g_free(queued);
}

bool queued_launch_start(QueuedLaunch *queued, Cycle start, GError **error) {
    queued->launch = runtime_launch(queued->owner->runtime, queued->stage->plan, start, error);
    return queued->launch || stage_blame(queued->stage->name, error);
}

json_t *queued_launch_conclude(QueuedLaunch *queued, GError **error) {
    Stage *stage = queued->stage;
    CriticalPath path = {0};
    shares_add_own(stage, (EndedLaunch){.launch = queued->launch}, path);
    stage->tally.frames = 1;
    if (!stage_check(stage, error))
        return NULL;
    StageReport report = stage_report_of(stage, true, path[stage->index]);
    json_t *entry = stage_report_to_json(&report);
    if (stage->plan->profile)
        json_array_append_new(queued->owner->profiles, stage_profile_to_json(stage));
    for (guint i = 0; i < stage->plan->notes->len; i++)
        json_array_append_new(queued->owner->notes, text_to_json(stage->plan->notes->pdata[i]));
    // The engine finds its end from the tasks that it still knows.
    Engine *engine = queued->owner->runtime->engine;
    engine->end = MAX(engine->end, queued->launch->end);
    launch_release(queued->launch);
    runtime_discard(queued->owner->runtime, queued->launch);
    return entry;
}
