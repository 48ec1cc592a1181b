#include "study/experiment/stage/data_keys.h"

#include "sim/config/shape.h"
#include "sim/data/formats/format.h"
#include "study/experiment/stage/grammar.h"

static bool read_answer(const Node *entry, const char *key, Answer *answer, GError **error) {
    Value value;
    if (!parameters_read(data_keys, key, entry, &value, error))
        return false;
    if (value.known)
        *answer = value.integer ? ANSWER_YES : ANSWER_NO;
    return true;
}

static bool read_shape(const Node *sizes, Shape *shape, GError **error) {
    if (!shape_read_sizes(sizes, "shape", -1, shape, error))
        return false;
    int open_axes = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        open_axes += shape->sizes[axis] < 0;
        if (shape->sizes[axis] == 0 || open_axes > 1)
            return mark_fail(sizes->mark, error,
                             "a shape's sizes must be from 1 up, and only one of them may be -1");
    }
    return true;
}

// A list, or one column alone.
static bool read_columns(const Node *columns, char ***names, GError **error) {
    if (!columns)
        return true;
    bool is_list = columns->kind == NODE_LIST;
    guint count = is_list ? node_count(columns) : 1;
    *names = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        const Node *column = is_list ? node_at(columns, i) : columns;
        if (column->kind != NODE_SCALAR)
            return mark_fail(column->mark, error, "a column is given by its heading or its number");
        (*names)[i] = g_strdup(column->text);
    }
    return count || mark_fail(columns->mark, error, "columns names no column");
}

bool data_keys_read(const Node *entry, ReadOptions *options, GError **error) {
    Value array, format, name, header_bytes, offset, count, transpose, decimal;
    if (!parameters_read(data_keys, "array", entry, &array, error) ||
        !parameters_read(data_keys, "format", entry, &format, error) ||
        !parameters_read(data_keys, "name", entry, &name, error) ||
        !parameters_read(data_keys, "header_bytes", entry, &header_bytes, error) ||
        !parameters_read(data_keys, "offset", entry, &offset, error) ||
        !parameters_read(data_keys, "count", entry, &count, error) ||
        !parameters_read(data_keys, "transpose", entry, &transpose, error) ||
        !parameters_read(data_keys, "decimal", entry, &decimal, error))
        return false;
    if (format.known && !format_parse(format.text, &(Format){0}, error))
        return mark_prefix(format.node->mark, error);
    *options = (ReadOptions){
        .array = array.text,
        .format = format.text,
        .name = name.text,
        .header_bytes = header_bytes.integer,
        .offset = offset.integer,
        .count = count.integer,
        .transposes = transpose.integer,
    };
    if (decimal.known)
        options->decimal_mark = g_str_equal(decimal.text, "comma") ? ',' : '.';
    return read_shape(node_get(entry, "shape"), &options->shape, error) &&
           read_answer(entry, "complex", &options->is_complex, error) &&
           read_answer(entry, "header", &options->has_header, error) &&
           read_answer(entry, "index", &options->has_index, error) &&
           read_columns(node_get(entry, "columns"), &options->columns, error);
}

static void add_count(json_t *entry, const char *key, int64_t count) {
    if (count)
        json_object_set_new(entry, key, json_integer(count));
}

static void add_answer(json_t *entry, const char *key, Answer answer) {
    if (answer != ANSWER_AUTO)
        json_object_set_new(entry, key, json_boolean(answer == ANSWER_YES));
}

json_t *data_keys_to_json(const char *path, const ReadOptions *options) {
    g_autoptr(json_t) entry = json_pack("{ss* ss* ss* ss*}", "file", path, "array", options->array,
                                        "format", options->format, "name", options->name);
    add_count(entry, "header_bytes", options->header_bytes);
    add_count(entry, "offset", options->offset);
    add_count(entry, "count", options->count);
    shape_add_to(entry, &options->shape);
    add_answer(entry, "complex", options->is_complex);
    add_answer(entry, "transpose", options->transposes ? ANSWER_YES : ANSWER_AUTO);
    add_answer(entry, "header", options->has_header);
    add_answer(entry, "index", options->has_index);
    if (options->columns)
        json_object_set_new(entry, "columns", json_array());
    for (char **column = options->columns; column && *column; column++)
        json_array_append_new(json_object_get(entry, "columns"), json_string(*column));
    if (options->decimal_mark)
        json_object_set_new(entry, "decimal",
                            json_string(options->decimal_mark == ',' ? "comma" : "point"));
    bool has_only_path = path && json_object_size(entry) == 1;
    return has_only_path ? json_string(path) : g_steal_pointer(&entry);
}
