#include "sim/data/tensor.h"

#include "sim/arithmetic.h"
#include "sim/host_memory.h"

#include <inttypes.h>
#include <math.h>

int64_t shape_elements(const Shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count = multiply_capped(count, shape->sizes[axis]);
    return count;
}

int64_t shape_words(const Shape *shape) {
    return multiply_capped(shape_elements(shape), shape->is_complex ? 2 : 1);
}

char *shape_text(const Shape *shape) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", shape->sizes[axis]);
    return g_string_free(g_string_append_c(text, ']'), false);
}

Tensor *tensor_new(const Shape *shape, GError **error) {
    int64_t count = shape_words(shape);
    float *words =
        count <= TENSOR_MAX_WORDS ? host_memory_take((size_t)count + 1, sizeof(float)) : NULL;
    if (!words) {
        g_autofree char *text = shape_text(shape);
        if (count > TENSOR_MAX_WORDS)
            error_set(error, STATUS_BAD_INPUT, "shape %s is past the limit of %" PRId64 " words",
                      text, TENSOR_MAX_WORDS);
        else
            error_set(error, STATUS_HOST_FAULT,
                      "the host has too little memory left for a tensor of shape %s", text);
        return NULL;
    }
    Tensor *tensor = g_rc_box_new(Tensor);
    *tensor = (Tensor){*shape, .words = words};
    return tensor;
}

Tensor *tensor_new_of(const Shape *shape, NumberType type, GError **error) {
    g_autoptr(Tensor) tensor = tensor_new(shape, error);
    if (!tensor || (type.kind == 'f' && type.bytes == sizeof(float)))
        return g_steal_pointer(&tensor);
    tensor->exact_type = type;
    if ((tensor->exact = g_try_malloc0_n((size_t)shape_words(shape) + 1, (size_t)type.bytes)))
        return g_steal_pointer(&tensor);
    error_set(error, STATUS_HOST_FAULT, "no memory for a tensor's values");
    return NULL;
}

void tensor_set(Tensor *tensor, int64_t index, long double value) {
    tensor->words[index] = (float)value;
    if (tensor->exact)
        number_store(tensor->exact + index * tensor->exact_type.bytes, tensor->exact_type, value);
}

long double tensor_number(const Tensor *tensor, int64_t index) {
    return tensor->exact
               ? number_load(tensor->exact + index * tensor->exact_type.bytes, tensor->exact_type)
               : tensor->words[index];
}

NumberType tensor_type(const Tensor *tensor) {
    return tensor->exact ? tensor->exact_type : (NumberType){'f', sizeof(float)};
}

Tensor *tensor_ref(Tensor *tensor) {
    return g_rc_box_acquire(tensor);
}

static void clear(void *tensor) {
    g_free(((Tensor *)tensor)->words);
    g_free(((Tensor *)tensor)->exact);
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
    Tensor *result = tensor_new(&shape, error);
    for (int64_t i = 0, count = shape_elements(&shape); result && i < count; i++)
        result->words[2 * i] = tensor->words[i];
    return result;
}

bool tensor_expect_finite(const Tensor *tensor, GError **error) {
    int64_t count = shape_words(&tensor->shape), word = 0;
    while (word < count && isfinite(tensor->words[word]))
        word++;
    if (word == count)
        return true;
    Shape index = tensor->shape;
    int64_t element = word / (index.is_complex ? 2 : 1);
    for (int axis = index.rank - 1; axis >= 0; axis--) {
        index.sizes[axis] = element % tensor->shape.sizes[axis];
        element /= tensor->shape.sizes[axis];
    }
    g_autofree char *place = shape_text(&index);
    return error_set(error, STATUS_BAD_INPUT, "element %s is %s", place,
                     isnan(tensor->words[word]) ? "NaN"
                                                : "infinite, or too large for a 32-bit float");
}
