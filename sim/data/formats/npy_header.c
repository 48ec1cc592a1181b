#include "sim/data/formats/npy_header.h"

#include "sim/arithmetic.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

enum { MOST_HEADER_BYTES = 1 << 20, MOST_FIELDS = 65536, MOST_RECORD_BYTES = 1 << 24 };

// Copies a Python string, and returns where it ends. Only types and messages use the text, so
// whatever is not plain ASCII becomes '?'.
static const char *append_string(GString *json, const char *text) {
    char quote = *text++;
    g_string_append_c(json, '"');
    for (; *text && *text != quote; text++) {
        text += *text == '\\' && text[1];
        g_string_append_c(json, g_ascii_isprint(*text) && !strchr("\"\\", *text) ? *text : '?');
    }
    g_string_append_c(json, '"');
    return text + (*text == quote);
}

// Python's literal is JSON but for its quotes, tuples, capitals, last commas and long integers.
static json_t *parse_literal(const char *text) {
    g_autoptr(GString) json = g_string_new(NULL);
    while (*text) {
        if (*text == '\'' || *text == '"') {
            text = append_string(json, text);
            continue;
        }
        char letter = *text++;
        if (strchr(")]}", letter) && json->len && json->str[json->len - 1] == ',')
            g_string_truncate(json, json->len - 1);
        if (letter == '(' || letter == ')')
            g_string_append_c(json, letter == '(' ? '[' : ']');
        else if (letter != 'L' && letter != ' ')
            g_string_append_c(json, g_ascii_tolower(letter));
    }
    return json_loads(json->str, 0, NULL);
}

static bool read_sizes(const json_t *sizes, Shape *shape, GError **error) {
    if (json_array_size(sizes) > SHAPE_MAX_RANK)
        return error_set(error, STATUS_BAD_INPUT, "it has more than %d axes", SHAPE_MAX_RANK);
    bool is_valid = json_is_array(sizes);
    shape->rank = (int)json_array_size(sizes);
    for (int axis = 0; axis < shape->rank; axis++) {
        const json_t *size = json_array_get(sizes, (size_t)axis);
        shape->sizes[axis] = json_integer_value(size);
        is_valid &= json_is_integer(size) && shape->sizes[axis] >= 0;
    }
    return is_valid || error_set(error, STATUS_BAD_INPUT, "its header has no valid shape");
}

static bool add_bytes(NpyHeader *header, int64_t bytes, GError **error) {
    header->record_bytes = add_capped(header->record_bytes, bytes);
    return (header->record_bytes <= MOST_RECORD_BYTES && header->fields->len <= MOST_FIELDS) ||
           error_set(error, STATUS_BAD_INPUT,
                     "its records are past the limit of %d numbers, or of %d MiB", MOST_FIELDS,
                     MOST_RECORD_BYTES >> 20);
}

// '<f4', '|u1' or '>c16'. `field` is NULL outside a struct.
static bool add_number(NpyHeader *header, const char *code, const char *field, GError **error) {
    char kind = (char)(*code && code[1] ? code[1] : '?');
    int64_t bytes = kind == '?' ? 0 : g_ascii_strtoll(code + 2, NULL, 10);
    bool is_padding = kind == 'V' && field && !*field && bytes > 0;
    if (is_padding)
        return add_bytes(header, bytes, error);
    int parts = kind == 'c' ? 2 : 1;
    bool is_real = kind == 'f' || kind == 'c';
    bytes /= parts;
    if (!strchr("biufc", kind) ||
        !(bytes == (is_real ? 16 : 1) || bytes == 2 || bytes == 4 || bytes == 8)) {
        if (field)
            return error_set(error, STATUS_BAD_INPUT,
                             "its field '%.40s' has type '%.16s', which is not a type of number "
                             "(convert it, or leave it out)",
                             field, code);
        return error_set(error, STATUS_BAD_INPUT, "its type '%.16s' is not a type of number", code);
    }
    NumberType type = {(char)(is_real ? 'f' : kind == 'i' ? 'i' : 'u'), (int)bytes};
    for (int part = 0; part < parts; part++) {
        RecordField number = {type, *code == '>', header->record_bytes + part * bytes};
        g_array_append_val(header->fields, number);
    }
    header->shape.is_complex = kind == 'c' && !field;
    return add_bytes(header, parts * bytes, error);
}

// A field is [name, type] or [name, type, shape], and its name may be [title, name].
static const char *name_of(const json_t *field) {
    const json_t *name = json_array_get(field, 0);
    return json_string_value(json_is_array(name) ? json_array_get(name, 1) : name);
}

// The fields from `first` on, which take `bytes`, are the first element of an array.
static bool repeat(NpyHeader *header, guint first, int64_t bytes, int64_t times, GError **error) {
    guint end = header->fields->len;
    for (int64_t i = 1; i < times; i++) {
        for (guint j = first; j < end; j++) {
            RecordField copy = g_array_index(header->fields, RecordField, j);
            copy.offset += i * bytes;
            g_array_append_val(header->fields, copy);
        }
        if (!add_bytes(header, bytes, error))
            return false;
    }
    return true;
}

// A type is a number's code, or a list of fields.
static bool add_type(NpyHeader *header, const json_t *type, const char *name, GError **error) {
    if (json_is_string(type))
        return add_number(header, json_string_value(type), name, error);
    if (!json_array_size(type))
        return error_set(error, STATUS_BAD_INPUT, "its header has no valid type");
    for (size_t i = 0; i < json_array_size(type); i++) {
        const json_t *field = json_array_get(type, i), *sizes = json_array_get(field, 2);
        const char *own_name = name_of(field) ? name_of(field) : "?";
        Shape shape = {0};
        if (sizes && !read_sizes(sizes, &shape, error))
            return false;
        if (shape_elements(&shape) == 0)
            continue;
        guint first = header->fields->len;
        int64_t start = header->record_bytes;
        if (!add_type(header, json_array_get(field, 1), own_name, error))
            return false;
        int64_t bytes = header->record_bytes - start;
        if (bytes && !repeat(header, first, bytes, shape_elements(&shape), error))
            return false;
        if (!name && *own_name)
            g_ptr_array_add(header->names, g_strdup(own_name));
    }
    return true;
}

static char *read_text(FILE *stream, int64_t *header_bytes, GError **error) {
    uint8_t start[8], size[4] = {0};
    if (fread(start, sizeof start, 1, stream) != 1 || memcmp(start, magic, sizeof magic) != 0) {
        error_set(error, STATUS_BAD_INPUT, "not a .npy file");
        return NULL;
    }
    int version = start[sizeof magic];
    if (version < 1 || version > 3) {
        error_set(error, STATUS_BAD_INPUT, "unknown .npy version %d", version);
        return NULL;
    }
    size_t size_bytes = fread(size, 1, version == 1 ? 2 : 4, stream);
    size_t length = (size_t)number_load(size, (NumberType){'u', 4});
    *header_bytes = (int64_t)(sizeof start + size_bytes + length);
    g_autofree char *text = length <= MOST_HEADER_BYTES ? g_malloc0(length + 1) : NULL;
    if (text && fread(text, length, 1, stream) == 1)
        return g_steal_pointer(&text);
    error_set(error, STATUS_BAD_INPUT,
              text ? "it is cut short in its header" : "its header is past the limit of 1 MiB");
    return NULL;
}

bool npy_header_read(FILE *stream, NpyHeader *header, GError **error) {
    *header = (NpyHeader){.fields = g_array_new(false, false, sizeof(RecordField)),
                          .names = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *text = read_text(stream, &header->bytes, error);
    if (!text)
        return false;
    json_t *keys = parse_literal(text);
    header->is_in_column_order = json_is_true(json_object_get(keys, "fortran_order"));
    bool is_read = add_type(header, json_object_get(keys, "descr"), NULL, error) &&
                   read_sizes(json_object_get(keys, "shape"), &header->shape, error);
    json_decref(keys);
    return is_read && (header->fields->len ||
                       error_set(error, STATUS_BAD_INPUT, "its records hold no numbers"));
}

void npy_header_clear(NpyHeader *header) {
    g_clear_pointer(&header->fields, g_array_unref);
    g_clear_pointer(&header->names, g_ptr_array_unref);
}

void npy_header_write(FILE *stream, const Shape *shape, NumberType type) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                    type.bytes == 1 ? '|' : '<', shape->is_complex ? 'c' : type.kind,
                    type.bytes * (shape->is_complex ? 2 : 1));
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(text, "%" PRId64 ", ", shape->sizes[axis]);
    g_string_append(text, "), }");
    // The format asks for the values to start at a multiple of 64 bytes.
    int length = (int)round_up((int64_t)text->len + 11, 64) - 10;
    fwrite(magic, 1, sizeof magic, stream);
    fprintf(stream, "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, text->str);
}
