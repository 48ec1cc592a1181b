#include "models/parts/buffer.h"

#include "sim/arithmetic.h"
#include "sim/data/block_float.h"
#include "sim/host_memory.h"

ts_buffer *buffer_new(const char *name, NumberType type, int64_t elements, Task *owner) {
    int64_t groups = number_is_in_blocks(type) ? divide_up(elements, BLOCK_NUMBERS) : elements;
    ts_buffer *buffer = g_new(ts_buffer, 1);
    *buffer = (ts_buffer){.name = g_strdup(name),
                          .bytes = multiply_capped(groups, type.bytes),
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

int64_t buffer_store(ts_buffer *buffer, int64_t index, double number, float block[BLOCK_NUMBERS]) {
    NumberType type = buffer->type;
    if (!number_is_in_blocks(type)) {
        int64_t saturations = 0;
        number_put(buffer->data, type, index, number_rounded(type, number, &saturations));
        return saturations;
    }
    block[index % BLOCK_NUMBERS] = (float)number;
    if ((index + 1) % BLOCK_NUMBERS)
        return 0;
    return block_float_store(buffer->data + buffer_offset_of(buffer, index), number_bits(type),
                             block);
}

int64_t ts_buffer_words(const ts_buffer *buffer) {
    return buffer_elements(buffer);
}

static const NumberType number_types[] = {
    [TS_FLOAT32] = {'f', 4}, [TS_FLOAT16] = {'f', 2},  [TS_FLOAT64] = {'f', 8},
    [TS_INT8] = {'i', 1},    [TS_INT16] = {'i', 2},    [TS_INT32] = {'i', 4},
    [TS_UINT8] = {'u', 1},   [TS_UINT16] = {'u', 2},   [TS_UINT32] = {'u', 4},
    [TS_FIXED64] = {'x', 8}, [TS_BFLOAT16] = {'b', 2}, [TS_BFP8] = {'p', 17},
    [TS_BFP4] = {'p', 9},
};

NumberType buffer_number_type(ts_number_type type) {
    return (size_t)type < G_N_ELEMENTS(number_types) ? number_types[type] : (NumberType){0};
}

ts_number_type ts_buffer_type(const ts_buffer *buffer) {
    for (ts_number_type type = 0; type < G_N_ELEMENTS(number_types); type++)
        if (number_types_match(number_types[type], buffer->type))
            return type;
    g_assert_not_reached();
}
