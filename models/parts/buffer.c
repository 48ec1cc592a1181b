#include "models/parts/buffer.h"

#include "sim/arithmetic.h"
#include "sim/host_memory.h"

ts_buffer *buffer_new(const char *name, NumberType type, int64_t elements, Task *owner) {
    ts_buffer *buffer = g_new(ts_buffer, 1);
    *buffer = (ts_buffer){.name = g_strdup(name),
                          .bytes = multiply_capped(elements, type.bytes),
                          .type = type,
                          .is_float32 = number_types_match(type, NUMBER_FLOAT32),
                          .owner = owner};
    return buffer;
}

void buffer_free(ts_buffer *buffer) {
    if (buffer->owns_data)
        g_free(buffer->data);
    if (buffer->claims)
        g_ptr_array_unref(buffer->claims);
    g_free(buffer->name);
    g_free(buffer);
}

bool buffer_take_host_memory(ts_buffer *buffer, GError **error) {
    buffer->owns_data = true;
    // An empty buffer has data too, since only buffers that are merely timed have none.
    buffer->data = host_memory_take((size_t)buffer->bytes + 1, 1);
    return buffer->data ||
           error_set(error, STATUS_HOST_FAULT,
                     "the host has too little memory left for '%s', of %" G_GINT64_FORMAT " bytes",
                     buffer->name, buffer->bytes);
}

int64_t ts_buffer_words(const ts_buffer *buffer) {
    return buffer_elements(buffer);
}
