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
    int parts = tensor->shape.is_complex ? 2 : 1;
    for (int64_t i = 0, count = shape_elements(&tensor->shape); i < count; i++) {
        float sample[2] = {0};
        for (int part = 0; part < parts; part++)
            sample[part] = (float)tensor_number(tensor, i * parts + part);
        fwrite(sample, SAMPLE_BYTES, 1, stream);
    }
    return true;
}
