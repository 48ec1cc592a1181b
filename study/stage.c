#include "study/stage.h"

#include "models/plan/check.h"
#include "sim/data/tensor_file.h"

#include <math.h>
#include <string.h>

static void file_clear(void *pointer) {
    StageFile *file = pointer;
    g_free(file->path);
    g_free(file->expected_path);
    tensor_unref(file->expected);
}

static Tensor *load(const Node *name, char **path, GError **error) {
    if (!node_expect(name, NODE_SCALAR, "a tensor's file", error))
        return NULL;
    Tensor *tensor = tensor_file_read(*path = node_path(name), error);
    if (!tensor)
        mark_prefix(name->mark, error);
    return tensor;
}

// An entry is a file's name, or a map with the name under `file`.
static const Node *file_name_of(const Node *entry) {
    return entry->kind == NODE_MAP ? node_get(entry, "file") : entry;
}

static bool read_input(StageFile *file, const Node *entry, GError **error) {
    static const char *const keys[] = {"file", NULL};
    if (entry->kind == NODE_MAP && !node_expect_keys(entry, keys, "an input", error))
        return false;
    if (!file_name_of(entry))
        return mark_fail(entry->mark, error, "input %s names no file", entry->key);
    if (!file->port->spec->shape) {
        if (!node_expect(file_name_of(entry), NODE_SCALAR, "an input's file", error))
            return false;
        file->port->path = file->path = node_path(file_name_of(entry));
        file->port->mark = entry->mark;
        return true;
    }
    Tensor *tensor = load(file_name_of(entry), &file->path, error);
    if (tensor)
        ports_give(file->port, tensor, entry->mark);
    return tensor != NULL;
}

static bool read_output(StageFile *file, const Node *entry, GError **error) {
    static const char *const keys[] = {"file", "expect", "tolerance", NULL};
    static const Parameter tolerance = {"tolerance", PARAMETER_REAL, .preset = "1e-4"};
    const Node *name = file_name_of(entry), *expected = node_get(entry, "expect");
    Value value = {.real = 1e-4};
    if ((entry->kind == NODE_MAP && !node_expect_keys(entry, keys, "an output", error)) ||
        !node_expect(name, NODE_SCALAR, "a tensor's file", error) ||
        (node_get(entry, "tolerance") &&
         !parameter_parse(&tolerance, node_get(entry, "tolerance"), "", &value, error)))
        return false;
    file->tolerance = value.real;
    if (name && !tensor_file_expect_format(file->path = node_path(name), error))
        return mark_prefix(name->mark, error);
    return !expected || (file->expected = load(expected, &file->expected_path, error));
}

static bool read_files(Stage *stage, const Node *map, bool are_outputs, GError **error) {
    const char *section = are_outputs ? "outputs" : "inputs";
    const Node *entries = node_get(map, section);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < stage->plan->ports->len; i++) {
        const Port *port = stage->plan->ports->pdata[i];
        if (port->is_output == are_outputs)
            g_ptr_array_add(names, (char *)port->spec->name);
    }
    g_ptr_array_add(names, NULL);
    if (!node_expect_keys(entries, (const char *const *)names->pdata, section, error))
        return false;
    for (guint i = 0; i < node_count(entries); i++) {
        const Node *entry = node_at(entries, i);
        if (entry->kind == NODE_NULL)
            continue;
        StageFile file = {ports_find(stage->plan, entry->key), .mark = entry->mark};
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
    const Port *port = file->port;
    if (port->path)
        return true;
    if (!port->buffer)
        return mark_fail(file->mark, error, "there is no %s unless problem.%s is true",
                         port->spec->name, port->spec->only_if);
    if (file->expected && port->tensor->shape.is_complex) {
        g_autoptr(Tensor) as_read = file->expected;
        if (!(file->expected = tensor_as_complex(as_read, error)))
            return false;
    }
    if (!file->expected || is_alike(file->expected->shape, port->tensor->shape))
        return true;
    g_autofree char *wanted = shape_text(&port->tensor->shape);
    g_autofree char *found = shape_text(&file->expected->shape);
    return mark_fail(file->mark, error, "output %s has shape %s, but %s has %s%s", port->spec->name,
                     wanted, file->expected_path, found,
                     file->expected->shape.is_complex ? " and is complex" : "");
}

Stage *stage_new(const Node *map, const ts_kernel *kernel, Machine *machine, uint64_t seed,
                 GError **error) {
    g_autoptr(Stage) stage = g_new0(Stage, 1);
    const Node *name = node_get(map, "kernel");
    stage->name = kernel->name;
    stage->files = g_array_new(false, false, sizeof(StageFile));
    g_array_set_clear_func(stage->files, file_clear);
    stage->plan = plan_new(kernel, name ? name->mark : map->mark, machine, node_get(map, "problem"),
                           node_get(map, "mapping"), seed, error);
    if (!stage->plan || !read_files(stage, map, false, error) ||
        !read_files(stage, map, true, error) || !plan_build(stage->plan, error))
        return NULL;
    for (guint i = 0; i < stage->files->len; i++)
        if (!expect_usable(stage_file_at(stage, i), error))
            return NULL;
    return g_steal_pointer(&stage);
}

void stage_free(Stage *stage) {
    plan_free(stage->plan);
    g_array_unref(stage->files);
    g_free(stage);
}

static void compare_with_expected(ts_plan *plan, const StageFile *file) {
    const float *expected = file->expected->words, *actual = file->port->tensor->words;
    int64_t count = shape_words(&file->expected->shape);
    float largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = MAX(largest, fabsf(expected[i]));
    for (int64_t i = 0; i < count; i++)
        ts_expect(plan, actual[i], expected[i], file->tolerance * largest);
}

bool stage_check(Stage *stage, GError **error) {
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->expected)
            compare_with_expected(stage->plan, stage_file_at(stage, i));
    return plan_check(stage->plan, error);
}

void stage_to_json(const Stage *stage, json_t *experiment) {
    const ts_plan *plan = stage->plan;
    json_t *inputs = json_object(), *outputs = json_object();
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        json_t *entry = file->expected
                            ? json_pack("{ss* ss sf}", "file", file->path, "expect",
                                        file->expected_path, "tolerance", file->tolerance)
                            : json_string(file->path);
        json_object_set_new(file->port->is_output ? outputs : inputs, file->port->spec->name,
                            entry);
    }
    json_object_update_new(experiment,
                           json_pack("{ss so so so so}", "kernel", plan->kernel->name, "problem",
                                     settings_to_json(plan->problem, NULL), "mapping",
                                     settings_to_json(plan->mapping, plan->style), "inputs", inputs,
                                     "outputs", outputs));
}
