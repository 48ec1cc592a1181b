#include "sim/data/npy.h"

#include "sim/arithmetic.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

typedef struct {
    char kind;   // b, i, u or f
    size_t size; // of a real element, or of half a complex one
    bool big_endian, fortran_order;
    Shape shape;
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
    bool parsed = parse_type(find_value(text, "descr"), header, error) &&
                  parse_shape(find_value(text, "shape"), &header->shape, error);
    return parsed ? start + length : 0;
}

static float from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    float fraction = (float)(bits & 1023);
    float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                 : exponent == 0 ? ldexpf(fraction, -24)
                                 : ldexpf(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static float read_number(const uint8_t *data, const Header *header) {
    union {
        uint8_t bytes[16];
        float single;
        double twice;
        long double extended;
    } number = {0};
    size_t size = header->size;
    if (header->kind == 'f' && size > 2) {
        bool swapped = header->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
        for (size_t i = 0; i < size; i++)
            number.bytes[i] = data[swapped ? size - 1 - i : i];
        return size == 4 ? number.single : size == 8 ? (float)number.twice : (float)number.extended;
    }
    uint64_t bits = read_bits(data, size, header->big_endian);
    if (header->kind == 'f')
        return from_half(bits);
    size_t unused_bits = (64 - 8 * size) % 64;
    return header->kind == 'i' ? (float)((int64_t)(bits << unused_bits) >> unused_bits)
                               : (float)bits;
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

Tensor *npy_decode(const uint8_t *data, size_t size, GError **error) {
    Header header = {0};
    size_t start = parse_header(data, size, &header, error);
    if (!start)
        return NULL;
    int64_t needed = multiply_capped(shape_words(&header.shape), (int64_t)header.size);
    if ((uint64_t)needed > size - start) {
        error_set(error, STATUS_BAD_INPUT,
                  "it is cut short: its shape needs %" PRId64 " bytes of values, and it has %zu",
                  needed, size - start);
        return NULL;
    }
    Tensor *tensor = tensor_new(&header.shape, error);
    int64_t parts = header.shape.is_complex ? 2 : 1, count = shape_elements(&header.shape);
    data += start;
    for (int64_t i = 0; tensor && i < count; i++) {
        int64_t element = header.fortran_order ? row_order_index(&header.shape, i) : i;
        for (int64_t part = 0; part < parts; part++, data += header.size)
            tensor->words[element * parts + part] = read_number(data, &header);
    }
    return tensor;
}

bool npy_encode(const Tensor *tensor, FILE *stream, GError **error) {
    (void)error;
    const Shape *shape = &tensor->shape;
    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                    G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', shape->is_complex ? "c8" : "f4");
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(header, "%" PRId64 ", ", shape->sizes[axis]);
    g_string_append(header, "), }");
    // The format asks for the values to start at a multiple of 64 bytes.
    int length = (int)round_up((int64_t)header->len + 11, 64) - 10;
    fwrite(magic, 1, sizeof magic, stream);
    fprintf(stream, "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, header->str);
    fwrite(tensor->words, sizeof(float), (size_t)shape_words(shape), stream);
    return true;
}
