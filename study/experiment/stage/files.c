#include "study/experiment/stage/files.h"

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

static bool read_section(GArray *files, const Node *stage, const ts_plan *plan, bool are_outputs,
                         GError **error) {
    const char *section = are_outputs ? "outputs" : "inputs";
    const Node *entries = node_get(stage, section);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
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
        StageFile file = {arguments_find_among(plan, entry->key, are_outputs), .mark = entry->mark,
                          .is_exact = plan->kernel->driver};
        file.is_exact |= file.argument->spec->type != TS_FLOAT32;
        bool is_read =
            are_outputs ? read_output(&file, entry, error) : read_input(&file, entry, error);
        g_array_append_val(files, file);
        if (!is_read)
            return false;
    }
    return true;
}

GArray *files_read(const Node *stage, const ts_plan *plan, GError **error) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(StageFile));
    g_array_set_clear_func(files, file_clear);
    bool is_read = read_section(files, stage, plan, false, error) &&
                   read_section(files, stage, plan, true, error);
    return is_read ? g_steal_pointer(&files) : NULL;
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

bool file_expect_usable(StageFile *file, GError **error) {
    const Argument *argument = file->argument;
    if (argument->path)
        return true;
    if (!argument->buffer)
        return mark_fail(file->mark, error, "there is no %s unless problem.%s is true",
                         argument->spec->name, argument->spec->only_if);
    if (argument->is_output && file->shape.rank && !is_alike(file->shape, argument->shape)) {
        g_autofree char *shape = shape_text(&argument->shape);
        return mark_fail(file->mark, error, "output %s has shape %s, which its problem sets",
                         argument->spec->name, shape);
    }
    if (!file->has_tolerance && !layout_has_reals(argument->layout))
        file->tolerance = 0;
    if (file->expected && argument->shape.is_complex) {
        g_autoptr(Tensor) as_read = file->expected;
        if (!(file->expected = tensor_as_complex(as_read, error)))
            return false;
    }
    if (!file->expected || is_alike(file->expected->shape, argument->shape))
        return true;
    g_autofree char *wanted = shape_text(&argument->shape);
    g_autofree char *found = shape_text(&file->expected->shape);
    return mark_fail(file->mark, error, "output %s has shape %s, but %s has %s%s",
                     argument->spec->name, wanted,
                     file->signal ? "the signal" : file->expected_path, found,
                     file->expected->shape.is_complex ? " and is complex" : "");
}

json_t *file_to_json(const StageFile *file) {
    if (file->from)
        return json_pack("{ss}", "from", file->from);
    json_t *signal = file->signal ? signal_to_json(file->signal) : NULL;
    if (file->expected)
        return shape_add_to(json_pack("{ss* so sf}", "file", file->path, "expect",
                                      signal ? signal : json_string(file->expected_path),
                                      "tolerance", file->tolerance),
                            &file->shape);
    if (file->shape.rank || (file->argument->is_output && !file->path))
        return shape_add_to(json_pack("{ss*}", "file", file->path), &file->shape);

    return signal ? signal : json_string(file->path);
}
