#include "study/experiment/pipeline/pipeline.h"

#include "models/machine/read.h"
#include "models/plan/placement.h"
#include "sim/words.h"
#include "study/experiment/pipeline/order.h"
#include "study/experiment/stage/buffers.h"
#include "study/experiment/stage/catalogue.h"
#include "study/experiment/stage/grammar.h"

#include <string.h>

typedef struct {
    Pipeline *pipeline;
    PipelineOptions options;
    Value handover, strip;
    int next_cluster;
} Reader;

static void handover_free(Handover *handover) {
    g_array_unref(handover->conversions);
    g_free(handover);
}

Handover *pipeline_find_handover(const Pipeline *pipeline, const char *name) {
    for (guint i = 0; name && i < pipeline->handovers->len; i++)
        if (strcmp(pipeline_handover(pipeline, i)->name, name) == 0)
            return pipeline_handover(pipeline, i);
    return NULL;
}

// A stage's name alone stands for its only output.
static const Argument *output_named(const Stage *producer, const Node *from, GError **error) {
    const char *dot = strchr(from->text, '.');
    const Argument *named = dot ? arguments_find(producer->plan, dot + 1) : NULL, *last = NULL;
    if (named && named->spec->list_of) {
        mark_fail(
            from->mark, error,
            "no stage can read %s, since only the run tells how many rows it has (read %s.%s)",
            from->text, producer->name, named->spec->list_of);
        return NULL;
    }
    if (named && named->is_output && named->buffer)
        return named;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; i < producer->plan->arguments->len; i++) {
        const Argument *argument = producer->plan->arguments->pdata[i];
        if (argument->is_output && argument->buffer && !argument_is_list(argument))
            g_ptr_array_add(names, (char *)(last = argument)->spec->name);
    }
    if (!dot && names->len == 1)
        return last;
    g_autofree char *outputs = g_strjoinv(", ", (char **)names->pdata);
    mark_fail(from->mark, error, "'%s' names no output of stage '%s', which has %s", from->text,
              producer->name, names->len ? outputs : "none");
    return NULL;
}

static bool connect(Pipeline *pipeline, const Stage *stage, StageFile *file, const Node *from,
                    GError **error) {
    if (!pipeline->is_listed)
        return mark_fail(from->mark, error, "'from' names a stage, but there are no 'stages'");
    guint index = 0;
    while (!order_refers_to(from, pipeline_stage(pipeline, index)->name))
        index++;
    Stage *producer = pipeline_stage(pipeline, index);
    const Argument *argument = output_named(producer, from, error);
    if (!argument)
        return false;
    g_autofree char *name = g_strconcat(producer->name, ".", argument->spec->name, NULL);
    Handover *handover = pipeline_find_handover(pipeline, name);
    if (!handover) {
        handover = g_new(Handover, 1);
        *handover = (Handover){g_intern_string(name), producer, argument->spec->name,
                               .bytes = argument->buffer->bytes,
                               .conversions = g_array_new(false, false, sizeof(Conversion))};
        g_ptr_array_add(pipeline->handovers, handover);
    }
    handover->consumers |= UINT64_C(1) << stage->index;
    file->from = handover->name;
    file->from_type = argument->buffer->type;
    file->shape = argument->shape;
    // The bytes stay as they lie, so another shape costs nothing.
    if (!file->options.shape.rank || shape_reshape(&file->shape, file->options.shape, error))
        return true;
    g_autofree char *shape = shape_text(&argument->shape);
    g_prefix_error(error, "%s has shape %s: ", name, shape);
    return mark_prefix(file->mark, error);
}

static bool connect_inputs(Pipeline *pipeline, const Stage *stage, GError **error) {
    for (guint i = 0; i < stage->files->len; i++) {
        StageFile *file = stage_file_at(stage, i);
        const Node *entry = node_get(node_get(stage->map, "inputs"), file->argument->spec->name);
        const Node *from = file->argument->is_output ? NULL : node_get(entry, "from");
        if (from && !connect(pipeline, stage, file, from, error))
            return false;
    }
    return true;
}

// Stages that say how many clusters they want, and not which, take the next ones in turn.
static bool read_first_cluster(Reader *reader, Stage *stage, GError **error) {
    int64_t count = stage_wanted_clusters(stage, 0);
    bool has_room = count && reader->next_cluster + count <= reader->pipeline->machine->clusters;
    if (!stage_read_first_cluster(stage, has_room ? reader->next_cluster : 0, error))
        return false;
    if (count)
        reader->next_cluster = stage->first_cluster + (int)count;
    return true;
}

static const ts_kernel *kernel_of(const Reader *reader, const Node *map, GError **error) {
    const Node *name = node_get(map, "kernel");
    bool is_listed = reader->pipeline->is_listed;
    const ts_kernel *given = reader->options.kernel;
    if (given && (!is_listed || (name && g_strcmp0(name->text, given->name) == 0)))
        return given;
    if (name) {
        const ts_kernel *kernel = catalogue_read(map, error);
        if (kernel)
            g_ptr_array_add(reader->pipeline->kernels, (void *)kernel);
        return kernel;
    }
    mark_fail(map->mark, error, "the %s has no kernel (add, for one, 'kernel: matmul')",
              is_listed ? "stage" : "experiment");
    return NULL;
}

static bool read_stage(Reader *reader, const Node *map, GError **error) {
    Pipeline *pipeline = reader->pipeline;
    if (pipeline->is_listed && !parameters_expect(kernel_keys, stage_keys, map, "a stage", error))
        return false;
    uint64_t seed = stage_seed(reader->options.seed, pipeline->stages->len);
    const ts_kernel *kernel = kernel_of(reader, map, error);
    const Pipeline *model = reader->options.model;
    const Stage *original = model ? pipeline_stage(model, pipeline->stages->len) : NULL;
    Stage *stage = kernel ? stage_new(map, kernel, pipeline->machine, seed, original, error) : NULL;
    if (!stage)
        return false;
    pipeline->may_keep_state |= catalogue_may_keep_state(kernel);
    stage->index = (int)pipeline->stages->len;
    g_ptr_array_add(pipeline->stages, stage);
    if (pipeline->is_listed)
        stage->name = order_name_of(map);
    Value handover, strip;
    if (!parameters_read(stage_keys, "handover", map, &handover, error) ||
        !parameters_read(stage_keys, "strip", map, &strip, error))
        return false;
    stage->strip_elements = (strip.node ? strip : reader->strip).integer;
    stage->handover = (HandoverKind)(handover.node ? handover : reader->handover).integer;
    if (model)
        stage->handover = HANDOVER_DDR;
    return read_first_cluster(reader, stage, error) &&
           stage_read_files(stage, reader->options.fills_signals, error) &&
           connect_inputs(pipeline, stage, error) && stage_build(stage, error) &&
           buffers_prepare(stage, error);
}

static bool read_list(Reader *reader, GError **error) {
    const Node *experiment = reader->pipeline->experiment;
    for (const Parameter *key = kernel_keys; key->name; key++)
        if (node_get(experiment, key->name))
            return mark_fail(node_get(experiment, key->name)->key_mark, error,
                             "in a pipeline, '%s' belongs to a stage (as stages.NAME.%s)",
                             key->name, key->name);
    g_autoptr(GPtrArray) maps = order_stages(node_get(experiment, "stages"), error);
    for (guint i = 0; maps && i < maps->len; i++)
        if (!read_stage(reader, maps->pdata[i], error))
            return stage_blame(order_name_of(maps->pdata[i]), error);
    return maps != NULL;
}

// A machine of no fixed size grows to hold each of the stages.
static bool place(const Pipeline *pipeline, GError **error) {
    int64_t tiles = 0, columns = 0, rows = 0;
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const GPtrArray *tasks = pipeline_stage(pipeline, i)->plan->tasks;
        tiles = MAX(tiles, tasks->len);
        for (guint j = 0; j < tasks->len; j++) {
            const ts_place *wish = &((ts_task *)tasks->pdata[j])->def.place;
            columns = MAX(columns, wish->kind == TS_ON_GRID ? wish->x + 1 : 0);
            rows = MAX(rows, wish->kind == TS_ON_GRID ? wish->y + 1 : 0);
        }
    }
    if (pipeline->stages->len > 1 && !machine_fit(pipeline->machine, tiles, columns, rows, error))
        return false;
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (!plan_place(pipeline_stage(pipeline, i)->plan, error))
            return pipeline_blame(pipeline, pipeline_stage(pipeline, i), error);
    return true;
}

// "uint8", whether a C kernel or an OpenCL one wrote it. A record keeps its own name.
static const char *type_name(const Layout *layout) {
    NumberType first = layout->fields[0].type;
    return layout_is_array_of(layout, first) ? number_type_name(first) : layout->name;
}

static void find_conversions(const Pipeline *pipeline, Stage *stage) {
    for (guint i = 0; i < stage->files->len; i++) {
        const Handover *handover = pipeline_find_handover(pipeline, stage_file_at(stage, i)->from);
        if (!handover)
            continue;
        const Argument *input = stage_file_at(stage, i)->argument;
        const Argument *output = arguments_find(handover->producer->plan, handover->output);
        g_autoptr(Layout) layout = argument_layout_for(input, &output->shape);
        if (layouts_match(layout, output->layout) && input->buffer->is_read_only && !input->updated)
            continue;
        Conversion conversion = {stage, g_intern_string(input->spec->name),
                                 type_name(output->layout), type_name(layout),
                                 .bytes = input->updated ? 0 : input->buffer->bytes};
        g_array_append_val(handover->conversions, conversion);
    }
}

Conversion *handover_find_conversion(const Handover *handover, const Stage *reader,
                                     const Argument *input) {
    for (guint i = 0; i < handover->conversions->len; i++) {
        Conversion *conversion = handover_conversion(handover, i);
        if (conversion->reader == reader && g_str_equal(conversion->input, input->spec->name))
            return conversion;
    }
    return NULL;
}

Pipeline *pipeline_read(const Node *experiment, Machine *machine, PipelineOptions options,
                        GError **error) {
    g_autoptr(Pipeline) pipeline = g_new(Pipeline, 1);
    *pipeline = (Pipeline){
        .experiment = experiment,
        .machine = machine,
        .is_listed = node_get(experiment, "stages") != NULL,
        .kernels = g_ptr_array_new_with_free_func((GDestroyNotify)catalogue_release),
        .stages = g_ptr_array_new_with_free_func((GDestroyNotify)stage_free),
        .handovers = g_ptr_array_new_with_free_func((GDestroyNotify)handover_free),
        .groups = g_array_new(false, false, sizeof(Group)),
        .is_for_values_only = options.model != NULL,
        .is_flat_out = options.is_flat_out,
    };
    Reader reader = {pipeline, .options = options};
    Value frames, period;
    if (!parameters_read(experiment_keys, "frames", experiment, &frames, error) ||
        !parameters_read(experiment_keys, "period", experiment, &period, error) ||
        !parameters_read(experiment_keys, "strip", experiment, &reader.strip, error) ||
        !parameters_read(experiment_keys, "handover", experiment, &reader.handover, error) ||
        !(pipeline->is_listed ? read_list(&reader, error)
                              : read_stage(&reader, experiment, error)) ||
        !place(pipeline, error))
        return NULL;
    pipeline->frames = options.model ? 1 : frames.integer;
    pipeline->period_seconds = options.model ? 0 : period.real;
    pipeline->period_cycles = pipeline->period_seconds * machine_hertz(machine);
    for (guint i = 0; i < pipeline->stages->len; i++)
        find_conversions(pipeline, pipeline_stage(pipeline, i));
    return g_steal_pointer(&pipeline);
}

void pipeline_free(Pipeline *pipeline) {
    for (guint i = 0; i < pipeline->groups->len; i++)
        g_clear_pointer(&pipeline_group(pipeline, i)->strips, strip_table_free);
    g_array_unref(pipeline->groups);
    g_ptr_array_unref(pipeline->handovers);
    g_ptr_array_unref(pipeline->stages);
    g_ptr_array_unref(pipeline->kernels);
    g_free(pipeline);
}

Group *pipeline_group_of(const Pipeline *pipeline, const Stage *stage) {
    Group *group = pipeline_group(pipeline, 0);
    while (!stage_is_among(stage, group->members))
        group++;
    return group;
}

Clusters group_clusters(const Pipeline *pipeline, const Group *group) {
    Clusters all = clusters_of(group_first_stage(pipeline, group));
    FOR_EACH_STAGE(stage, pipeline, group->members)
        all = clusters_hull(all, clusters_of(stage));
    return all;
}

json_t *pipeline_names_to_json(const Pipeline *pipeline, uint64_t stages) {
    json_t *names = json_array();
    FOR_EACH_STAGE(stage, pipeline, stages)
        json_array_append_new(names, json_string(stage->name));
    return names;
}

bool pipeline_blame(const Pipeline *pipeline, const Stage *stage, GError **error) {
    return pipeline->is_listed && stage_blame(stage->name, error);
}

const char *handover_memory_name(const Pipeline *pipeline, const Handover *handover) {
    if (handover->is_in_scratchpad || handover_is_fused_away(pipeline, handover))
        return "scratchpad";
    return pipeline->machine->ddr.channels ? "ddr" : "tiles";
}
