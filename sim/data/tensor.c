#include "sim/data/tensor.h"

#include "sim/arithmetic.h"
#include "sim/host_memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

int64_t shape_elements(const Shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count = multiply_capped(count, shape->sizes[axis]);
    return count;
}

int64_t shape_words(const Shape *shape) {
    return multiply_capped(shape_elements(shape), shape->is_complex ? 2 : 1);
}

int64_t shape_last_size(const Shape *shape) {
    return shape->rank ? shape->sizes[shape->rank - 1] : 1;
}

char *shape_text(const Shape *shape) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", shape->sizes[axis]);
    return g_string_free(g_string_append_c(text, ']'), false);
}

char *shape_index_text(const Shape *shape, int64_t word) {
    Shape index = *shape;
    int64_t element = word / (shape->is_complex ? 2 : 1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index.sizes[axis] = element % shape->sizes[axis];
        element /= shape->sizes[axis];
    }
    return shape_text(&index);
}

int64_t shape_row_order_index(const Shape *shape, int64_t index) {
    int64_t result = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        result = result * shape->sizes[axis] + index % shape->sizes[axis];
        index /= shape->sizes[axis];
    }
    return result;
}

int shape_open_axis(const Shape *wanted) {
    for (int axis = 0; axis < wanted->rank; axis++)
        if (wanted->sizes[axis] < 0)
            return axis;
    return -1;
}

int64_t shape_known_elements(Shape wanted) {
    if (shape_open_axis(&wanted) >= 0)
        wanted.sizes[shape_open_axis(&wanted)] = 1;
    return shape_elements(&wanted);
}

bool shape_reshape(Shape *shape, Shape wanted, GError **error) {
    int64_t elements = shape_elements(shape), known = shape_known_elements(wanted);
    int open = shape_open_axis(&wanted);
    g_autofree char *text = shape_text(&wanted);
    if (open < 0 ? elements != known : elements < known)
        return error_set(error, STATUS_BAD_INPUT,
                         "it holds %" PRId64 " values, which do not make %s", elements, text);
    if (elements % known)
        return error_set(error, STATUS_BAD_INPUT,
                         "it holds %" PRId64 " values, which do not make %s: %" PRId64
                         " are left over",
                         elements, text, elements % known);
    if (open >= 0)
        wanted.sizes[open] = elements / known;
    wanted.is_complex = shape->is_complex;
    *shape = wanted;
    return true;
}

bool shape_expect_within_limit(const Shape *shape, GError **error) {
    if (shape_words(shape) <= TENSOR_MAX_WORDS)
        return true;
    g_autofree char *text = shape_text(shape);
    return error_set(error, STATUS_BAD_INPUT, "shape %s is past the limit of %" PRId64 " words",
                     text, TENSOR_MAX_WORDS);
}

Tensor *tensor_new(const Shape *shape, GError **error) {
    return tensor_new_of(shape, NUMBER_FLOAT32, error);
}

Tensor *tensor_new_of(const Shape *shape, NumberType type, GError **error) {
    if (!shape_expect_within_limit(shape, error))
        return NULL;
    char *data = host_memory_take((size_t)shape_words(shape) + 1, (size_t)type.bytes);
    if (!data) {
        g_autofree char *text = shape_text(shape);
        error_set(error, STATUS_HOST_FAULT,
                  "the host has too little memory left for a tensor of shape %s", text);
        return NULL;
    }
    Tensor *tensor = g_rc_box_new(Tensor);
    *tensor = (Tensor){*shape, type, .data = data};
    return tensor;
}

void tensor_set(Tensor *tensor, int64_t index, long double value) {
    if (number_types_match(tensor->type, NUMBER_FLOAT32))
        tensor->words[index] = (float)value;
    else
        number_store(tensor->data + index * tensor->type.bytes, tensor->type, value);
}

long double tensor_number(const Tensor *tensor, int64_t index) {
    if (number_types_match(tensor->type, NUMBER_FLOAT32))
        return tensor->words[index];
    return number_load(tensor->data + index * tensor->type.bytes, tensor->type);
}

Tensor *tensor_ref(Tensor *tensor) {
    return g_rc_box_acquire(tensor);
}

static void clear(void *tensor) {
    g_free(((Tensor *)tensor)->data);
}

void tensor_unref(Tensor *tensor) {
    if (tensor)
        g_rc_box_release_full(tensor, clear);
}

Tensor *tensor_as_complex(Tensor *tensor, GError **error) {
    if (tensor->shape.is_complex)
        return tensor_ref(tensor);
    Shape shape = tensor->shape;
    shape.is_complex = true;
    Tensor *result = tensor_new_of(&shape, tensor->type, error);
    for (int64_t i = 0, count = shape_elements(&shape); result && i < count; i++)
        tensor_set(result, 2 * i, tensor_number(tensor, i));
    return result;
}

Tensor *tensor_transposed(const Tensor *tensor, GError **error) {
    Shape shape = tensor->shape;
    int64_t rows = shape.sizes[shape.rank - 2], columns = shape.sizes[shape.rank - 1];
    shape.sizes[shape.rank - 2] = columns;
    shape.sizes[shape.rank - 1] = rows;
    Tensor *result = tensor_new_of(&shape, tensor->type, error);
    int64_t bytes = tensor->type.bytes * (shape.is_complex ? 2 : 1);
    for (int64_t from = 0, count = shape_elements(&shape); result && from < count; from++) {
        int64_t matrix = from / (rows * columns), row = from / columns % rows,
                column = from % columns;
        int64_t to = (matrix * columns + column) * rows + row;
        memcpy(result->data + to * bytes, tensor->data + from * bytes, (size_t)bytes);
    }
    return result;
}

static float float_at(const Tensor *tensor, int64_t index) {
    bool is_float32 = number_types_match(tensor->type, NUMBER_FLOAT32);
    return is_float32 ? tensor->words[index] : (float)number_at(tensor->data, tensor->type, index);
}

bool tensor_expect_finite(const Tensor *tensor, GError **error) {
    int64_t count = shape_words(&tensor->shape), word = 0;
    while (word < count && isfinite(float_at(tensor, word)))
        word++;
    if (word == count)
        return true;
    g_autofree char *place = shape_index_text(&tensor->shape, word);
    return error_set(error, STATUS_BAD_INPUT, "element %s is %s", place,
                     isnan(float_at(tensor, word)) ? "NaN"
                                                   : "infinite, or too large for a 32-bit float");
}
