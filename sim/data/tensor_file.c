#include "sim/data/tensor_file.h"

#include "sim/data/cf32.h"
#include "sim/data/image.h"
#include "sim/data/npy.h"
#include "sim/data/table_tensor.h"

#include <string.h>

typedef struct {
    const char *ending;
    Tensor *(*decode)(const uint8_t *data, size_t size, GError **error);
    bool (*encode)(const Tensor *tensor, FILE *stream, GError **error);
    Tensor *(*decode_exact)(const uint8_t *data, size_t size, GError **error);
} Format;

static const Format formats[] = {
    {".npy", npy_decode, npy_encode, npy_decode_exact},
    {".csv", table_tensor_decode, table_tensor_encode, table_tensor_decode_exact},
    {".png", image_decode, image_encode, image_decode},
    {".cf32", cf32_decode, cf32_encode, cf32_decode},
};

static const Format *format_of(const char *path, GError **error) {
    const char *ending = strrchr(path, '.');
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (ending && g_ascii_strcasecmp(ending, formats[i].ending) == 0)
            return &formats[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].ending);
    }
    error_set(error, STATUS_BAD_INPUT, "%s: a tensor's file must end in one of %s", path,
              known->str);
    return NULL;
}

bool tensor_file_expect_format(const char *path, GError **error) {
    return format_of(path, error) != NULL;
}

static Tensor *read_file(const char *path, bool is_exact, GError **error) {
    const Format *format = format_of(path, error);
    g_autoptr(GBytes) bytes = format ? file_read(path, TENSOR_MAX_WORDS * 16, error) : NULL;
    if (!bytes)
        return NULL;
    g_autoptr(Tensor) tensor = (is_exact ? format->decode_exact : format->decode)(
        g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (tensor && shape_elements(&tensor->shape) == 0)
        error_set(error, STATUS_BAD_INPUT, "it holds no values");
    else if (tensor && (is_exact || tensor_expect_finite(tensor, error)))
        return g_steal_pointer(&tensor);
    error_name_file(error, path);
    return NULL;
}

Tensor *tensor_file_read(const char *path, GError **error) {
    return read_file(path, false, error);
}

Tensor *tensor_file_read_exact(const char *path, GError **error) {
    return read_file(path, true, error);
}

Output *tensor_file_write(const char *path, const Tensor *tensor, GError **error) {
    const Format *format = format_of(path, error);
    g_autoptr(Output) output = format ? output_open(path, error) : NULL;
    if (!output)
        return NULL;
    if (format->encode(tensor, output->stream, error))
        return g_steal_pointer(&output);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}
