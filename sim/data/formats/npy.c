#include "sim/data/formats/npy.h"

#include "sim/arithmetic.h"
#include "sim/data/formats/headings.h"
#include "sim/data/formats/npy_header.h"
#include "sim/data/formats/raw.h"

#include <inttypes.h>

static RecordField *field_at(const NpyHeader *header, guint index) {
    return &g_array_index(header->fields, RecordField, index);
}

static NumberType common_type(const NpyHeader *header) {
    for (guint i = 1; i < header->fields->len; i++)
        if (!number_types_match(field_at(header, i)->type, field_at(header, 0)->type))
            return NUMBER_EXTENDED;
    return field_at(header, 0)->type;
}

// NumPy has no complex integers, so radios' programs save a struct of the two parts. The real one
// is made the first field.
static bool pair_fields(NpyHeader *header) {
    if (header->names->len != 2 || header->fields->len != 2)
        return false;
    g_autoptr(GArray) parts = headings_find_parts(header->names);
    if (parts->len && g_array_index(parts, guint, 0) == 1) {
        RecordField imaginary = *field_at(header, 0);
        *field_at(header, 0) = *field_at(header, 1);
        *field_at(header, 1) = imaginary;
    }
    return parts->len > 0;
}

static Shape shape_of_numbers(NpyHeader *header, const ReadOptions *options) {
    Shape shape = header->shape;
    if (!header->names->len)
        return shape;
    // A kernel that keeps the type may declare the struct itself, in the file's order.
    bool may_pair = options->is_complex == ANSWER_YES ||
                    (options->is_complex == ANSWER_AUTO && !options->keeps_type);
    shape.is_complex = may_pair && pair_fields(header);
    if (shape.is_complex)
        return shape;
    if (shape.rank == SHAPE_MAX_RANK)
        shape = (Shape){1, .sizes = {shape_elements(&shape)}};
    shape.sizes[shape.rank++] = header->fields->len;
    return shape;
}

bool npy_read_stream(Reading *reading, FILE *stream, int64_t bytes, GError **error) {
    g_auto(NpyHeader) header = {0};
    if (!npy_header_read(stream, &header, error))
        return false;
    int64_t needed = multiply_capped(shape_elements(&header.shape), header.record_bytes);
    int64_t held = bytes - header.bytes;
    StoredArray array = {shape_of_numbers(&header, reading->options), .type = common_type(&header)};
    if (needed > held) {
        error_set(error, STATUS_BAD_INPUT,
                  "it is cut short: its shape needs %" PRId64
                  " bytes of values, and it has %" PRId64,
                  needed, held);
        return shape_words(&array.shape) > TENSOR_MAX_WORDS &&
               error_append(error, " (and that shape is past the limit of %" PRId64 " words)",
                            TENSOR_MAX_WORDS);
    }
    Records records = {header.bytes, header.record_bytes, field_at(&header, 0),
                       .field_count = header.fields->len};
    if (header.is_in_column_order)
        records.in_column_order = header.shape;
    return reading_select(reading, &array, error) && records_read(reading, stream, &records, error);
}

bool npy_read(Reading *reading, GError **error) {
    return npy_read_stream(reading, reading->stream, reading->bytes, error);
}

void npy_write(const Tensor *tensor, FILE *stream) {
    const Shape *shape = &tensor->shape;
    // NumPy's complex numbers are of float32 or wider.
    bool widens = shape->is_complex && (tensor->type.kind != 'f' || tensor->type.bytes < 4);
    NumberType type = !widens                  ? tensor->type
                      : tensor->type.bytes < 4 ? NUMBER_FLOAT32
                                               : NUMBER_FLOAT64;
    npy_header_write(stream, shape, type);
    if (widens)
        raw_write(tensor, (SampleFormat){type, .is_complex = true}, stream);
    else
        fwrite(tensor->data, (size_t)type.bytes, (size_t)shape_words(shape), stream);
}
