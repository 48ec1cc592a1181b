#include "sim/data/npy.h"

#include "sim/arithmetic.h"

#include <inttypes.h>
#include <string.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

typedef struct {
    char kind;   // b, i, u or f
    size_t size; // of a real element, or of half a complex one
    bool big_endian, fortran_order;
    Shape shape;
    size_t offset;  // of a field, in its record
    GArray *fields; // of Header, one for each number of a record; NULL if records are refused
    size_t record_size;
} Header;

// What follows `'key':` in the header's Python dictionary, or "".
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool parse_type(const char *text, Header *header, GError **error) {
    if ((*text != '\'' && *text != '"') || !text[1] || !text[2])
        return error_set(error, STATUS_BAD_INPUT, "it holds records, not plain numbers");
    header->big_endian = text[1] == '>';
    header->shape.is_complex = text[2] == 'c';
    header->kind = (char)(header->shape.is_complex ? 'f' : text[2]);
    size_t size = g_ascii_strtoull(text + 3, NULL, 10) / (header->shape.is_complex ? 2 : 1);
    header->size = size;
    bool is_float = header->kind == 'f';
    if (strchr("biuf", header->kind) &&
        (size == (is_float ? 16 : 1) || size == 2 || size == 4 || size == 8))
        return true;
    return error_set(error, STATUS_BAD_INPUT, "its type '%.*s' is not a type of number",
                     (int)MIN(strcspn(text + 1, "'\""), 16), text + 1);
}

// [('x', '<f4'), ('', '|V4'), ('ids', '<i8', (2,))], where V is padding.
static bool parse_record(const char *text, Header *header, GError **error) {
    enum { MOST_FIELDS = 65536 };
    g_autoptr(GRegex) regex =
        g_regex_new("('[<>|=](\\w)(\\d+)')(?:, \\(([\\d, ]*)\\))?\\)|(\\], \\()", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        int64_t count = 1;
        for (char *at = parts[4]; at && g_ascii_isdigit(*at); at += strspn(at, ", "))
            count = multiply_capped(count, g_ascii_strtoll(at, &at, 10));
        size_t size = g_ascii_strtoull(parts[3], NULL, 10);
        if (!size || size > MOST_FIELDS || count > MOST_FIELDS - header->fields->len ||
            *parts[2] == 'c')
            return error_set(
                error, STATUS_BAD_INPUT,
                "its records are too large, or hold complex numbers or arrays of records");
        for (int64_t i = 0; i < count; i++, header->record_size += size) {
            Header field = {.offset = header->record_size};
            if (*parts[2] != 'V' && !parse_type(parts[1], &field, error))
                return false;
            g_array_append_vals(header->fields, &field, *parts[2] != 'V');
        }
    }
    return header->fields->len || error_set(error, STATUS_BAD_INPUT, "its records hold no numbers");
}

static bool parse_shape(const char *text, Shape *shape, GError **error) {
    if (*text == '(') {
        for (text++; g_ascii_isdigit(*text); text += strspn(text, "L, ")) {
            if (shape->rank == SHAPE_MAX_RANK)
                return error_set(error, STATUS_BAD_INPUT, "it has more than %d axes",
                                 SHAPE_MAX_RANK);
            shape->sizes[shape->rank++] = g_ascii_strtoll(text, (char **)&text, 10);
        }
        if (*text == ')')
            return true;
    }
    return error_set(error, STATUS_BAD_INPUT, "its header has no valid shape");
}

static uint64_t read_bits(const uint8_t *data, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | data[big_endian ? i : size - 1 - i];
    return bits;
}

// Returns where the values start, or 0.
static size_t parse_header(const uint8_t *data, size_t size, Header *header, GError **error) {
    if (size < 12 || memcmp(data, magic, sizeof magic) != 0)
        return error_set(error, STATUS_BAD_INPUT, "not a .npy file%s",
                         size > 1 && memcmp(data, "PK", 2) == 0
                             ? " but an archive: save one array with numpy.save"
                             : "");
    if (data[6] < 1 || data[6] > 3)
        return error_set(error, STATUS_BAD_INPUT, "unknown .npy version %d", data[6]);
    size_t start = data[6] == 1 ? 10 : 12, length = read_bits(data + 8, start - 8, false);
    if (length > size - start)
        return error_set(error, STATUS_BAD_INPUT, "it is cut short in its header");
    g_autofree char *text = g_strndup((const char *)data + start, length);
    header->fortran_order = g_str_has_prefix(find_value(text, "fortran_order"), "True");
    const char *type = find_value(text, "descr");
    bool is_record = *type == '[' && header->fields;
    bool parsed = is_record ? parse_record(type, header, error) : parse_type(type, header, error);
    parsed = parsed && parse_shape(find_value(text, "shape"), &header->shape, error);
    return parsed ? start + length : 0;
}

static NumberType type_of(const Header *header) {
    return (NumberType){(char)(header->kind == 'b' ? 'u' : header->kind), (int)header->size};
}

static long double read_number(const uint8_t *data, const Header *header) {
    uint8_t bytes[16];
    for (size_t i = 0; header->big_endian && i < header->size; i++)
        bytes[i] = data[header->size - 1 - i];
    return number_load(header->big_endian ? bytes : data, type_of(header));
}

// Where the element that is `index`-th in column order goes in row order.
static int64_t row_order_index(const Shape *shape, int64_t index) {
    int64_t result = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        result = result * shape->sizes[axis] + index % shape->sizes[axis];
        index /= shape->sizes[axis];
    }
    return result;
}

// A record's numbers make a last axis.
static Tensor *read_records(const uint8_t *data, const Header *header, GError **error) {
    Shape shape = header->shape;
    int64_t count = shape_elements(&shape), width = header->fields->len;
    shape = shape.rank < SHAPE_MAX_RANK ? shape : (Shape){1, .sizes = {count}};
    shape.sizes[shape.rank++] = width;
    Tensor *tensor = tensor_new_of(&shape, (NumberType){'f', sizeof(long double)}, error);
    for (int64_t i = 0; tensor && i < count; i++, data += header->record_size) {
        int64_t record = header->fortran_order ? row_order_index(&header->shape, i) : i;
        for (int64_t j = 0; j < width; j++) {
            const Header *field = &g_array_index(header->fields, Header, j);
            tensor_set(tensor, record * width + j, read_number(data + field->offset, field));
        }
    }
    return tensor;
}

static Tensor *decode(const uint8_t *data, size_t size, bool is_exact, GError **error) {
    g_autoptr(GArray) fields = is_exact ? g_array_new(false, false, sizeof(Header)) : NULL;
    Header header = {.fields = fields};
    size_t start = parse_header(data, size, &header, error);
    if (!start)
        return NULL;
    int64_t needed =
        multiply_capped(shape_words(&header.shape), (int64_t)(header.size + header.record_size));
    if ((uint64_t)needed > size - start) {
        error_set(error, STATUS_BAD_INPUT,
                  "it is cut short: its shape needs %" PRId64 " bytes of values, and it has %zu",
                  needed, size - start);
        return NULL;
    }
    if (header.record_size)
        return read_records(data + start, &header, error);
    Tensor *tensor = is_exact ? tensor_new_of(&header.shape, type_of(&header), error)
                              : tensor_new(&header.shape, error);
    int64_t parts = header.shape.is_complex ? 2 : 1, count = shape_elements(&header.shape);
    data += start;
    if (tensor && header.kind == 'f' && header.size == sizeof(float) && !header.big_endian &&
        !header.fortran_order) {
        memcpy(tensor->words, data, (size_t)needed);
        return tensor;
    }
    for (int64_t i = 0; tensor && i < count; i++) {
        int64_t element = header.fortran_order ? row_order_index(&header.shape, i) : i;
        for (int64_t part = 0; part < parts; part++, data += header.size)
            tensor_set(tensor, element * parts + part, read_number(data, &header));
    }
    return tensor;
}

Tensor *npy_decode(const uint8_t *data, size_t size, GError **error) {
    return decode(data, size, false, error);
}

Tensor *npy_decode_exact(const uint8_t *data, size_t size, GError **error) {
    return decode(data, size, true, error);
}

bool npy_encode(const Tensor *tensor, FILE *stream, GError **error) {
    (void)error;
    const Shape *shape = &tensor->shape;
    g_autoptr(GString) header = g_string_new(NULL);
    NumberType type = tensor->type;
    g_string_printf(header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                    type.bytes == 1 ? '|' : '<', shape->is_complex ? 'c' : type.kind,
                    type.bytes * (shape->is_complex ? 2 : 1));
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(header, "%" PRId64 ", ", shape->sizes[axis]);
    g_string_append(header, "), }");
    // The format asks for the values to start at a multiple of 64 bytes.
    int length = (int)round_up((int64_t)header->len + 11, 64) - 10;
    fwrite(magic, 1, sizeof magic, stream);
    fprintf(stream, "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, header->str);
    fwrite(tensor->data, (size_t)type.bytes, (size_t)shape_words(shape), stream);
    return true;
}
