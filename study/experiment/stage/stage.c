#include "study/experiment/stage/stage.h"

#include "models/pe/channel.h"
#include "models/plan/build.h"
#include "models/plan/check.h"
#include "models/plan/placement.h"
#include "sim/config/shape.h"
#include "sim/data/tensor_file.h"
#include "study/experiment/stage/grammar.h"

#include <inttypes.h>
#include <string.h>

static void file_clear(void *pointer) {
    StageFile *file = pointer;
    g_free(file->path);
    g_free(file->expected_path);
    signal_free(file->signal);
    tensor_unref(file->given);
    tensor_unref(file->expected);
}

static Tensor *load(StageFile *file, const Node *name, char **path, GError **error) {
    if (signal_is_described(name))
        return (file->signal = signal_read(name, error)) ? signal_tensor(file->signal) : NULL;
    if (!node_expect(name, NODE_SCALAR, "a tensor's file", error))
        return NULL;
    Tensor *tensor = (file->is_exact ? tensor_file_read_exact
                                     : tensor_file_read)(*path = node_path(name), error);
    if (!tensor)
        mark_prefix(name->mark, error);
    return tensor;
}

// An entry is a file's name, or a map with the name under `file`.
static const Node *file_name_of(const Node *entry) {
    return entry->kind == NODE_MAP ? node_get(entry, "file") : entry;
}

// Raw samples and tables cannot say what their axes are.
static bool reshape(StageFile *file, GError **error) {
    Shape *found = &file->given->shape;
    if (!file->shape.rank)
        return true;
    if (shape_elements(&file->shape) != shape_elements(found)) {
        g_autofree char *wanted = shape_text(&file->shape);
        return mark_fail(file->mark, error, "%s holds %" PRId64 " values, which do not make %s",
                         file->path, shape_elements(found), wanted);
    }
    found->rank = file->shape.rank;
    memcpy(found->sizes, file->shape.sizes, sizeof found->sizes);
    return true;
}

static bool read_input(StageFile *file, const Node *entry, GError **error) {
    bool is_signal = signal_is_described(entry);
    const Node *name = is_signal ? entry : file_name_of(entry);
    if (entry->kind == NODE_MAP && !is_signal &&
        !parameters_expect(input_keys, NULL, entry, "an input", error))
        return false;
    if (!name == !node_get(entry, "from"))
        return mark_fail(entry->mark, error, "input %s names %s", entry->key,
                         name ? "both a file and a stage" : "no file");
    if (!is_signal && !shape_read(entry, &file->shape, error))
        return false;
    if (file->shape.rank && !(name && file->argument->spec->shape))
        return mark_fail(entry->mark, error, "only a tensor's file can be given a shape");
    if (file->argument->spec->shape)
        return !name ||
               ((file->given = load(file, name, &file->path, error)) && reshape(file, error));
    if (!name || name->kind != NODE_SCALAR)
        return mark_fail(entry->mark, error, "input %s takes the name of a file", entry->key);
    file->path = node_path(name);
    return true;
}

static bool read_output(StageFile *file, const Node *entry, GError **error) {
    const Node *name = file_name_of(entry), *expected = node_get(entry, "expect");
    Value value;
    if ((entry->kind == NODE_MAP &&
         !parameters_expect(output_keys, NULL, entry, "an output", error)) ||
        !node_expect(name, NODE_SCALAR, "a tensor's file", error) ||
        !parameters_read(output_keys, "tolerance", entry, &value, error))
        return false;
    file->tolerance = value.real;
    file->has_tolerance = value.node;
    if (!shape_read(entry, &file->shape, error))
        return false;
    if (name && !tensor_file_expect_format(file->path = node_path(name), error))
        return mark_prefix(name->mark, error);
    return !expected || (file->expected = load(file, expected, &file->expected_path, error));
}

static bool read_files(Stage *stage, bool are_outputs, GError **error) {
    const char *section = are_outputs ? "outputs" : "inputs";
    const Node *entries = node_get(stage->map, section);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < stage->plan->arguments->len; i++) {
        const Argument *argument = stage->plan->arguments->pdata[i];
        if (argument->is_output == are_outputs)
            g_ptr_array_add(names, (char *)argument->spec->name);
    }
    g_ptr_array_add(names, NULL);
    if (!node_expect_keys(entries, (const char *const *)names->pdata, section, error))
        return false;
    for (guint i = 0; i < node_count(entries); i++) {
        const Node *entry = node_at(entries, i);
        if (entry->kind == NODE_NULL)
            continue;
        StageFile file = {arguments_find_among(stage->plan, entry->key, are_outputs),
                          .mark = entry->mark, .is_exact = stage->plan->kernel->driver};
        bool is_read = (are_outputs ? read_output : read_input)(&file, entry, error);
        g_array_append_val(stage->files, file);
        if (!is_read)
            return false;
    }
    return true;
}

// Axes of length 1 make no difference.
static bool is_alike(Shape a, Shape b) {
    Shape *shapes[] = {&a, &b};
    for (int i = 0; i < 2; i++) {
        int rank = 0;
        for (int axis = 0; axis < shapes[i]->rank; axis++)
            if (shapes[i]->sizes[axis] > 1)
                shapes[i]->sizes[rank++] = shapes[i]->sizes[axis];
        shapes[i]->rank = rank;
    }
    return a.rank == b.rank && a.is_complex == b.is_complex &&
           memcmp(a.sizes, b.sizes, (size_t)a.rank * sizeof a.sizes[0]) == 0;
}

static bool expect_usable(StageFile *file, GError **error) {
    const Argument *argument = file->argument;
    if (argument->path)
        return true;
    if (!argument->buffer)
        return mark_fail(file->mark, error, "there is no %s unless problem.%s is true",
                         argument->spec->name, argument->spec->only_if);
    if (argument->is_output && file->shape.rank &&
        !is_alike(file->shape, argument->tensor->shape)) {
        g_autofree char *shape = shape_text(&argument->tensor->shape);
        return mark_fail(file->mark, error, "output %s has shape %s, which its problem sets",
                         argument->spec->name, shape);
    }
    if (!file->has_tolerance && tensor_type(argument->tensor).kind != 'f')
        file->tolerance = 0;
    if (file->expected && argument->tensor->shape.is_complex) {
        g_autoptr(Tensor) as_read = file->expected;
        if (!(file->expected = tensor_as_complex(as_read, error)))
            return false;
    }
    if (!file->expected || is_alike(file->expected->shape, argument->tensor->shape))
        return true;
    g_autofree char *wanted = shape_text(&argument->tensor->shape);
    g_autofree char *found = shape_text(&file->expected->shape);
    return mark_fail(file->mark, error, "output %s has shape %s, but %s has %s%s",
                     argument->spec->name, wanted,
                     file->signal ? "the signal" : file->expected_path, found,
                     file->expected->shape.is_complex ? " and is complex" : "");
}

static ts_plan *new_plan(const Stage *stage, const ts_kernel *kernel, Machine *machine,
                         GError **error) {
    const Node *map = stage->map, *name = node_get(map, "kernel");
    return plan_new(kernel, name ? name->mark : map->mark, machine, node_get(map, "problem"),
                    node_get(map, "mapping"), stage->seed, error);
}

Stage *stage_new(const Node *map, const ts_kernel *kernel, Machine *machine, uint64_t seed,
                 GError **error) {
    g_autoptr(Stage) stage = g_new(Stage, 1);
    *stage =
        (Stage){.name = strchr(kernel->name, '/') ? strrchr(kernel->name, '/') + 1 : kernel->name,
                .map = map,
                .seed = seed,
                .past_plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free),
                .files = g_array_new(false, false, sizeof(StageFile)),
                .machine_grows = !machine->clusters};
    g_array_set_clear_func(stage->files, file_clear);
    stage->plan = new_plan(stage, kernel, machine, error);
    return stage->plan ? g_steal_pointer(&stage) : NULL;
}

void stage_free(Stage *stage) {
    plan_free(stage->plan);
    g_ptr_array_unref(stage->past_plans);
    g_array_unref(stage->files);
    g_free(stage);
}

bool stage_read_files(Stage *stage, bool fills_signals, GError **error) {
    if (!read_files(stage, false, error) || !read_files(stage, true, error))
        return false;
    for (guint i = 0; fills_signals && i < stage->files->len; i++)
        if (stage_file_at(stage, i)->signal)
            signal_fill(stage_file_at(stage, i)->signal, stage->seed + i);
    return true;
}

static bool build(const Stage *stage, ts_plan *plan, GError **error) {
    plan->first_cluster = stage->first_cluster;
    plan->reserved_bytes = stage->reserved_bytes;
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        Argument *argument =
            arguments_find_among(plan, file->argument->spec->name, file->argument->is_output);
        argument->wanted =
            file->expected && !file->shape.rank ? file->expected->shape : file->shape;
        argument->mark = argument->is_output && file->is_exact ? file->mark : argument->mark;
        if (file->given) {
            argument_give(argument, tensor_ref(file->given), file->mark);
        } else if (!argument->is_output) {
            argument->path = file->path;
            argument->mark = file->mark;
        }
    }
    // Every plan must make the choices of the first, which saw the machine before it had a size.
    int64_t clusters = plan->machine->clusters;
    plan->machine->clusters = stage->machine_grows ? 0 : clusters;
    bool is_built = plan_build(plan, error);
    plan->machine->clusters = clusters;
    return is_built;
}

bool stage_build(Stage *stage, GError **error) {
    if (!build(stage, stage->plan, error))
        return false;
    for (guint i = 0; i < stage->files->len; i++)
        if (!expect_usable(stage_file_at(stage, i), error))
            return false;
    return true;
}

ts_plan *stage_plan_again(const Stage *stage, GError **error) {
    ts_plan *plan = new_plan(stage, stage->plan->kernel, stage->plan->machine, error);
    if (plan && build(stage, plan, error) && plan_place(plan, error))
        return plan;
    plan_free(plan);
    return NULL;
}

// Frees a plan's data, so that memory does not grow with the frames.
static void strip(ts_plan *plan) {
    for (guint i = 0; plan->chip && i < plan->buffers->len; i++) {
        const ts_buffer *buffer = plan->buffers->pdata[i];
        if (buffer->memory == MEMORY_DDR && !buffer->is_housed)
            space_give_back(&plan->chip->ddr.space, buffer->address, buffer->bytes);
    }
    for (guint i = 0; i < plan->tasks->len; i++) {
        ts_task *task = plan->tasks->pdata[i];
        g_clear_pointer(&task->allocated, g_ptr_array_unref);
        g_clear_pointer(&task->bank_loads, g_array_unref);
        task->loop = NULL;
    }
    // A token that was never received may still be on its way.
    for (guint i = plan->channels->len; i-- > 0;) {
        const FifoSlot *oldest = ((ts_channel *)plan->channels->pdata[i])->fifo.head;
        if (!oldest || oldest->state == SLOT_FREE)
            g_ptr_array_remove_index_fast(plan->channels, i);
    }
    if (!plan->channels->len)
        arena_clear(&plan->stream_arena);
    GPtrArray *data[] = {plan->arguments, plan->buffers, plan->host_memory};
    for (size_t i = 0; i < G_N_ELEMENTS(data); i++)
        g_ptr_array_set_size(data[i], 0);
}

void stage_adopt(Stage *stage, ts_plan *plan) {
    for (guint i = 0; i < stage->files->len; i++) {
        StageFile *file = stage_file_at(stage, i);
        file->argument =
            arguments_find_among(plan, file->argument->spec->name, file->argument->is_output);
    }
    // Its own notes only repeat those of the first.
    g_ptr_array_unref(plan->notes);
    plan->notes = g_ptr_array_ref(stage->plan->notes);
    strip(stage->plan);
    g_ptr_array_add(stage->past_plans, stage->plan);
    stage->plan = plan;
}

int stage_clusters(const Stage *stage) {
    const ts_plan *plan = stage->plan;
    return (int)(stage->machine_grows ? plan->machine->clusters : plan->share.clusters);
}

bool stage_check(Stage *stage, GError **error) {
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->expected)
            plan_expect_tensor(stage->plan, stage_file_at(stage, i)->argument->tensor,
                               stage_file_at(stage, i)->expected,
                               stage_file_at(stage, i)->tolerance);
    if (!plan_check(stage->plan, error))
        return false;
    tally_add_verdict(&stage->tally, &stage->plan->verdict);
    return true;
}

static json_t *entry_of(const StageFile *file) {
    json_t *signal = file->signal ? signal_to_json(file->signal) : NULL;
    if (file->expected)
        return shape_add_to(json_pack("{ss* so sf}", "file", file->path, "expect",
                                      signal ? signal : json_string(file->expected_path),
                                      "tolerance", file->tolerance),
                            &file->shape);
    if (file->shape.rank || (file->argument->is_output && !file->path))
        return shape_add_to(json_pack("{ss*}", "file", file->path), &file->shape);
    if (file->from)
        return json_pack("{ss}", "from", file->from);
    return signal ? signal : json_string(file->path);
}

void stage_to_json(const Stage *stage, json_t *experiment) {
    const ts_plan *plan = stage->plan;
    json_t *inputs = json_object(), *outputs = json_object();
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        json_object_set_new(file->argument->is_output ? outputs : inputs,
                            file->argument->spec->name, entry_of(file));
    }
    json_object_update_new(experiment,
                           json_pack("{ss so so so so}", "kernel", plan->kernel->name, "problem",
                                     settings_to_json(plan->problem, NULL), "mapping",
                                     settings_to_json(plan->mapping, plan->style), "inputs", inputs,
                                     "outputs", outputs));
}

bool stage_blame(const char *name, GError **error) {
    if (error && *error) {
        g_autofree char *message = (*error)->message;
        (*error)->message = g_strdup_printf("%s (in stage '%s')", message, name);
    }
    return false;
}
