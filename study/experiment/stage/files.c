#include "study/experiment/stage/files.h"

#include "models/plan/types.h"
#include "sim/config/shape.h"
#include "sim/data/formats/memory_files.h"
#include "sim/data/formats/tensor_file.h"
#include "study/experiment/stage/data_keys.h"
#include "study/experiment/stage/expected_list.h"
#include "study/experiment/stage/grammar.h"

#include <math.h>
#include <string.h>

static void file_clear(void *pointer) {
    StageFile *file = pointer;
    g_free(file->path);
    g_free(file->expected_path);
    g_strfreev(file->options.columns);
    signal_free(file->signal);
    tensor_unref(file->given);
    tensor_unref(file->expected);
}

// An entry is a file's name, or a map with the name under `file`.
static const Node *file_name_of(const Node *entry) {
    return entry->kind == NODE_MAP ? node_get(entry, "file") : entry;
}

// Its file, or else its array.
static const Node *source_of(const Node *entry) {
    return file_name_of(entry) ? file_name_of(entry) : node_get(entry, "array");
}

// Of a signal, or of a file whose keys are known to be right.
static Tensor *load(ts_plan *plan, StageFile *file, const Node *entry, char **path,
                    GError **error) {
    if (signal_is_described(entry))
        return (file->signal = signal_read(entry, signal_keys, error)) ? signal_tensor(file->signal)
                                                                       : NULL;
    const Node *name = source_of(entry);
    if (!node_expect(name, NODE_SCALAR, "a tensor's file", error) ||
        !data_keys_read(entry, &file->options, error))
        return NULL;
    if (file->options.array && file_name_of(entry)) {
        mark_fail(entry->mark, error, "%s names both a file and an array", entry->key);
        return NULL;
    }
    file->options.keeps_type = file->is_exact;
    file->options.is_list = file->argument->spec->list_of != NULL;
    file->options.keeps_digits = types_are_narrow(plan);
    *path = file->options.array ? NULL : node_path(name);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Tensor *tensor = *path ? tensor_file_read(*path, &file->options, &file->origin, notes, error)
                           : memory_file_read(&file->options, &file->origin, notes, error);
    for (guint i = 0; i < notes->len; i++)
        plan_note(plan, name->mark, "%s", (char *)notes->pdata[i]);
    // An array that the experiment does not name has no place but its name, which is there already.
    if (!tensor && (*path || name->mark.line))
        mark_prefix(name->mark, error);
    return tensor;
}

// But for the shape of what comes from a stage.
static bool expect_no_data_keys(const Node *entry, GError **error) {
    for (const Parameter *key = data_keys; key->name; key++) {
        bool is_allowed = g_str_equal(key->name, "file") ||
                          (g_str_equal(key->name, "shape") && node_get(entry, "from"));
        if (!is_allowed && node_get(entry, key->name))
            return mark_fail(entry->mark, error, "only a tensor's file can be given a %s%s",
                             key->name,
                             g_str_equal(key->name, "transpose") ? " (add a transpose stage)" : "");
    }
    return true;
}

static bool read_input(ts_plan *plan, StageFile *file, const Node *entry, GError **error) {
    bool is_signal = signal_is_described(entry);
    const Node *name = is_signal ? entry : source_of(entry);
    if (entry->kind == NODE_MAP && !is_signal &&
        !parameters_expect(data_keys, input_keys, entry, "an input", error))
        return false;
    // Its values are then generated.
    guint place_keys =
        (node_get(entry, "memory") != NULL) + (guint)(node_get(entry, "rate") != NULL);
    if (place_keys && node_count(entry) == place_keys && file->argument->spec->shape)
        return true;
    if (!name == !node_get(entry, "from"))
        return mark_fail(entry->mark, error, "input %s names %s", entry->key,
                         name ? "both a file and a stage" : "no file");
    if (name && file->argument->spec->shape)
        return (file->given = load(plan, file, entry, &file->path, error)) != NULL;
    if (!is_signal && !expect_no_data_keys(entry, error))
        return false;
    if (file->argument->spec->shape)
        return data_keys_read(entry, &file->options, error);
    if (!name || name->kind != NODE_SCALAR)
        return mark_fail(entry->mark, error, "input %s takes the name of a file", entry->key);
    file->path = node_path(name);
    return true;
}

static bool read_expected(ts_plan *plan, StageFile *file, const Node *entry, GError **error) {
    if (entry->kind == NODE_LIST && file->argument->spec->list_of)
        return (file->expected = expected_list_read(entry, error)) != NULL;
    if (entry->kind == NODE_MAP && !signal_is_described(entry)) {
        if (!parameters_expect(data_keys, NULL, entry, "expected values", error))
            return false;
        if (!source_of(entry))
            return mark_fail(entry->mark, error, "expect names no file, and no signal");
    }
    return (file->expected = load(plan, file, entry, &file->expected_path, error)) != NULL;
}

static bool read_output(ts_plan *plan, StageFile *file, const Node *entry, GError **error) {
    const Node *name = file_name_of(entry), *expected = node_get(entry, "expect");
    Value tolerance, format;
    if ((entry->kind == NODE_MAP &&
         !parameters_expect(output_keys, NULL, entry, "an output", error)) ||
        !node_expect(name, NODE_SCALAR, "a tensor's file", error) ||
        !parameters_read(output_keys, "tolerance", entry, &tolerance, error) ||
        !parameters_read(output_keys, "format", entry, &format, error) ||
        !shape_read(entry, &file->shape, error))
        return false;
    if (format.known && !name)
        return mark_fail(
            format.node->mark, error,
            "an output's format goes with its file (that of expected values goes inside `expect`)");
    file->tolerance = tolerance.real;
    file->has_tolerance = tolerance.node;
    file->format = format.text;
    file->path = name ? node_path(name) : NULL;
    return !expected || read_expected(plan, file, expected, error);
}

static bool read_memory(StageFile *file, const Node *entry, GError **error) {
    Value memory;
    if (!parameters_read(input_keys, "memory", entry, &memory, error))
        return false;
    file->is_resident = memory.integer;
    return !file->is_resident || file->argument->spec->shape ||
           mark_fail(memory.node->mark, error, "input %s is no tensor, and has no memory",
                     entry->key);
}

static bool read_rate(ts_plan *plan, StageFile *file, const Node *entry, GError **error) {
    Value rate;
    if (!parameters_read(input_keys, "rate", entry, &rate, error))
        return false;
    if (!rate.known)
        return true;
    file->bytes_per_second = rate.real;
    if (rate.note)
        g_ptr_array_add(plan->notes, g_strdup(rate.note));
    const char *obstacle = node_get(entry, "from") ? "it comes from a stage"
                           : file->is_resident     ? "a sensor writes to DDR, and not to scratchpad"
                           : !file->argument->spec->shape ? "it is no tensor"
                                                          : NULL;
    return !obstacle ||
           mark_fail(rate.node->mark, error, "input %s can have no rate: %s", entry->key, obstacle);
}

static bool read_section(GArray *files, const Node *stage, ts_plan *plan, bool are_outputs,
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
        bool is_read = read_memory(&file, entry, error) &&
                       (are_outputs ? read_output(plan, &file, entry, error)
                                    : read_input(plan, &file, entry, error) &&
                                          read_rate(plan, &file, entry, error));
        g_array_append_val(files, file);
        if (!is_read)
            return false;
    }
    return true;
}

GArray *files_read(const Node *stage, ts_plan *plan, GError **error) {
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

// One rounding to a narrow real is already past the usual tolerance.
static double least_tolerance(NumberType type) {
    const struct {
        NumberType type;
        double tolerance;
    } narrow[] = {
        {NUMBER_FLOAT16, 2e-3}, {NUMBER_BFLOAT16, 2e-2}, {NUMBER_BFP8, 3e-2}, {NUMBER_BFP4, 0.3}};
    for (size_t i = 0; i < G_N_ELEMENTS(narrow); i++)
        if (number_types_match(narrow[i].type, type))
            return narrow[i].tolerance;
    return 0;
}

static const char *expected_name(const StageFile *file) {
    if (file->expected_path)
        return file->expected_path;
    return file->signal ? "the signal" : "the expected array";
}

bool file_expect_usable(StageFile *file, GError **error) {
    const Argument *argument = file->argument;
    if (argument->path)
        return true;
    if (!argument->buffer && !argument->spec->only_if)
        return mark_fail(file->mark, error, "input %s names no file, and has no default",
                         argument->spec->name);
    if (!argument->buffer)
        return mark_fail(file->mark, error, "there is no %s unless problem.%s is true",
                         argument->spec->name, argument->spec->only_if);
    if (argument_is_list(argument) && file->shape.rank)
        return mark_fail(file->mark, error,
                         "output %s takes no shape, since only the run tells how many rows it has",
                         argument->spec->name);
    if (argument->is_output && file->shape.rank && !is_alike(file->shape, argument->shape)) {
        g_autofree char *shape = shape_text(&argument->shape);
        return mark_fail(file->mark, error, "output %s has shape %s, which its problem sets",
                         argument->spec->name, shape);
    }
    if (argument->is_output && file->path &&
        !tensor_file_expect_writable(file->path, file->format, &argument->shape, error))
        return mark_prefix(file->mark, error);
    if (!file->has_tolerance && !layout_has_reals(argument->layout))
        file->tolerance = 0;
    if (!file->has_tolerance && layout_is_uniform(argument->layout))
        file->tolerance = fmax(file->tolerance, least_tolerance(argument->layout->fields[0].type));
    if (file->expected && argument_is_list(argument))
        return expected_list_fits(argument, file->expected, file->mark, error);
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
                     argument->spec->name, wanted, expected_name(file), found,
                     file->expected->shape.is_complex ? " and is complex" : "");
}

// But for its memory and its rate.
static json_t *entry_to_json(const StageFile *file) {
    if (file->from)
        return shape_add_to(json_pack("{ss}", "from", file->from), &file->options.shape);
    json_t *source = file->signal ? signal_to_json(file->signal) : NULL;
    if (!file->argument->is_output && !source && !file->path && !file->options.array)
        return json_pack("{ss}", "memory", "ddr");
    if (!file->argument->is_output)
        return source ? source : data_keys_to_json(file->path, &file->options);

    g_autoptr(json_t) entry = json_pack("{ss* ss*}", "file", file->path, "format", file->format);
    if (file->expected) {
        if (!source && !file->expected_path && !file->options.array)
            source = expected_list_to_json(file->expected);
        json_object_set_new(entry, "expect",
                            source ? source
                                   : data_keys_to_json(file->expected_path, &file->options));
        json_object_set_new(entry, "tolerance", json_real(file->tolerance));
    }
    shape_add_to(entry, &file->shape);
    bool has_only_name = file->path && json_object_size(entry) == 1;
    return has_only_name ? json_string(file->path) : g_steal_pointer(&entry);
}

json_t *file_to_json(const StageFile *file) {
    json_t *entry = entry_to_json(file);
    if (json_is_string(entry) && (file->is_resident || file->bytes_per_second > 0))
        entry = json_pack("{so}", "file", entry);
    if (file->is_resident)
        json_object_set_new(entry, "memory", json_string("scratchpad"));
    if (file->bytes_per_second > 0)
        json_object_set_new(entry, "rate", json_real(file->bytes_per_second));
    return entry;
}
