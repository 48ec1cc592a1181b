// Fills the inputs that the user has not given.
#include "models/plan/arguments.h"
#include "sim/random.h"

#include <math.h>

void ts_fill_at_random(ts_plan *plan, ts_number_type type, float *words, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        words[i] = (float)(int32_t)(random_next(&plan->random) >> 40) * 0x1p-23F - 1;
    // Half of an integer type's range leaves room for a sum of two.
    NumberType number = buffer_number_type(type);
    float quarter = ldexpf(1, 8 * number.bytes - 2);
    for (int64_t i = 0; number_is_integer(number) && i < count; i++)
        words[i] = floorf((number.kind == 'i' ? words[i] : words[i] + 1) * quarter);
}

static void generate(ts_plan *plan) {
    const Argument *input = plan->generated;
    ts_buffer *buffer = input->buffer;
    int64_t count = buffer_elements(buffer);
    float *words = buffer->is_float32 ? buffer->words : ts_host_memory(plan, count, sizeof *words);
    if (input->spec->generate)
        input->spec->generate(plan, words, count);
    else
        ts_fill_at_random(plan, ts_buffer_type(buffer), words, count);
    if (buffer->is_float32)
        return;
    float block[BLOCK_NUMBERS];
    for (int64_t i = 0; i < count; i++)
        buffer_store(buffer, i, words[i], block);
    g_ptr_array_remove(plan->host_memory, words);
}

bool argument_generate(ts_plan *plan, const Argument *input, GError **error) {
    plan->generated = input;
    return plan_call(plan, generate, error);
}
