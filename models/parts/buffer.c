#include "models/parts/buffer.h"

#include "models/machine/machine.h"
#include "sim/arithmetic.h"

ts_buffer *buffer_new(const char *name, int64_t words, Task *owner) {
    ts_buffer *buffer = g_new(ts_buffer, 1);
    *buffer = (ts_buffer){
        .name = g_strdup(name), .bytes = multiply_capped(words, WORD_BYTES), .owner = owner};
    return buffer;
}

void buffer_free(ts_buffer *buffer) {
    if (buffer->owns_words)
        g_free(buffer->words);
    if (buffer->claims)
        g_ptr_array_unref(buffer->claims);
    g_free(buffer->name);
    g_free(buffer);
}

int64_t ts_buffer_words(const ts_buffer *buffer) {
    return buffer->bytes / WORD_BYTES;
}
