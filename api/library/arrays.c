#include "api/library/arrays.h"

#include "sim/data/file.h"
#include "sim/data/formats/npy_header.h"
#include "sim/data/formats/raw.h"

#include <inttypes.h>
#include <string.h>

G_STATIC_ASSERT((int)TILESIM_MAX_RANK == (int)SHAPE_MAX_RANK);

static bool read_type(const char *name, Tensor *tensor, GError **error) {
    tensor->type = NUMBER_BFLOAT16;
    if (g_strcmp0(name, number_type_name(NUMBER_BFLOAT16)) == 0)
        return true;
    SampleFormat format;
    if (!name || !raw_parse_format(name, &format) || format.is_big_endian)
        return error_set(error, STATUS_BAD_INPUT,
                         "its type must be one such as float32, int16, complex64 or cint16, not %s",
                         name ? name : "NULL");
    tensor->type = format.type;
    tensor->shape.is_complex = format.is_complex;
    return true;
}

static bool read_shape(const tilesim_array *array, Shape *shape, GError **error) {
    if (array->rank < 1 || array->rank > TILESIM_MAX_RANK)
        return error_set(error, STATUS_BAD_INPUT, "it must have from 1 to %d axes, not %d",
                         TILESIM_MAX_RANK, array->rank);
    shape->rank = array->rank;
    for (int axis = 0; axis < array->rank; axis++)
        if ((shape->sizes[axis] = array->shape[axis]) < 0)
            return error_set(error, STATUS_BAD_INPUT, "the size of its axis %d is %" PRId64, axis,
                             array->shape[axis]);
    return shape_expect_within_limit(shape, error);
}

bool array_as_tensor(const tilesim_array *array, Tensor *tensor, GError **error) {
    *tensor = (Tensor){.data = (char *)array->data};
    if (read_type(array->type, tensor, error) && read_shape(array, &tensor->shape, error))
        return true;
    g_prefix_error(error, "array '%s': ", array->name ? array->name : "");
    return false;
}

static bool refuse(const tilesim_array *array, const char *cause, GError **error) {
    return error_set(error, STATUS_BAD_INPUT, "array '%s': %s", array->name, cause);
}

bool array_add_to_parcel(const tilesim_array *array, FILE *parcel, PartKind kind, GError **error) {
    if (!array->data)
        return refuse(array, "its data is NULL", error);
    if (g_strcmp0(array->type, "npy") == 0) {
        if (array->rank != 1 || array->shape[0] < 1)
            return refuse(array, "the one size of a .npy file is its bytes", error);
        parcel_add(parcel, (Part){kind, array->name, array->data, (size_t)array->shape[0]});
        return true;
    }
    Tensor tensor;
    if (!array_as_tensor(array, &tensor, error))
        return false;
    if (number_types_match(tensor.type, NUMBER_BFLOAT16))
        return refuse(array, "give bfloat16 as float32, and set problem.type", error);
    parcel_add_array(parcel, kind, array->name, &tensor);
    return true;
}

tilesim_array array_of_part(const Part *part) {
    g_autoptr(FILE) stream = fmemopen((void *)part->data, part->bytes, "r");
    g_auto(NpyHeader) header = {0};
    npy_header_read(stream, &header, NULL);
    NumberType type = g_array_index(header.fields, RecordField, 0).type;
    g_autofree char *complex_name = g_strdup_printf("complex%d", 2 * number_bits(type));
    tilesim_array array = {
        .name = part->name,
        .type = header.shape.is_complex ? g_intern_string(complex_name) : number_type_name(type),
        .rank = header.shape.rank,
        .data = part->data + header.bytes,
    };
    memcpy(array.shape, header.shape.sizes, sizeof array.shape);
    return array;
}
