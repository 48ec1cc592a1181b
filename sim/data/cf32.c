#include "sim/data/cf32.h"

#include <string.h>

enum { SAMPLE_BYTES = 2 * sizeof(float) };

Tensor *cf32_decode(const uint8_t *data, size_t size, GError **error) {
    if (size % SAMPLE_BYTES) {
        error_set(error, STATUS_BAD_INPUT, "its %zu bytes are no whole number of %d-byte samples",
                  size, SAMPLE_BYTES);
        return NULL;
    }
    Tensor *tensor = tensor_new(&(Shape){1, {(int64_t)(size / SAMPLE_BYTES)}, true}, error);
    if (tensor && size)
        memcpy(tensor->words, data, size);
    return tensor;
}

bool cf32_encode(const Tensor *tensor, FILE *stream, GError **error) {
    (void)error;
    size_t count = (size_t)shape_elements(&tensor->shape);
    if (tensor->shape.is_complex)
        fwrite(tensor->words, SAMPLE_BYTES, count, stream);
    else
        for (size_t i = 0; i < count; i++)
            fwrite((float[]){tensor->words[i], 0}, SAMPLE_BYTES, 1, stream);
    return true;
}
