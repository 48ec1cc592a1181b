// Arithmetic, loads and stores on single words.
#include "models/pe/access.h"
#include "models/pe/alu.h"
#include "models/pe/guard.h"

#include <string.h>

__attribute__((always_inline)) static inline ts_word execute(ts_task *task, ts_op op, ts_word a,
                                                             ts_word b, ts_word c) {
    float result = alu_apply(task, op, a.opaque, b.opaque, c.opaque);
    alu_await(task, a);
    alu_await(task, b);
    alu_await(task, c);
    return alu_issue(task, alu_kind(task, op), result);
}

ts_word ts_constant(ts_task *task, float value) {
    (void)task;
    return (ts_word){.opaque = value};
}

ts_word ts_add(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_ADD, a, b, b);
}

ts_word ts_sub(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_SUB, a, b, b);
}

ts_word ts_mul(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MUL, a, b, b);
}

ts_word ts_fma(ts_task *task, ts_word a, ts_word b, ts_word c) {
    return execute(task, TS_FMA, a, b, c);
}

ts_word ts_fms(ts_task *task, ts_word a, ts_word b, ts_word c) {
    return execute(task, TS_FMS, a, b, c);
}

ts_word ts_div(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_DIV, a, b, b);
}

ts_word ts_sqrt(ts_task *task, ts_word a) {
    return execute(task, TS_SQRT, a, a, a);
}

ts_word ts_neg(ts_task *task, ts_word a) {
    return execute(task, TS_NEG, a, a, a);
}

ts_word ts_abs(ts_task *task, ts_word a) {
    return execute(task, TS_ABS, a, a, a);
}

ts_word ts_max(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MAX, a, b, b);
}

ts_word ts_min(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_MIN, a, b, b);
}

ts_word ts_greater(ts_task *task, ts_word a, ts_word b) {
    return execute(task, TS_GREATER, a, b, b);
}

bool ts_is_greater(ts_task *task, ts_word a, ts_word b) {
    ts_word flag = ts_greater(task, a, b);
    alu_await(task, flag);
    ts_spend(task, task->machine->pe.branch_cycles);
    float answer = flag.opaque;
    return (task->dataflow ? dataflow_value(task->dataflow, answer) : answer) != 0;
}

// Returns the element's offset in bytes, once the PE has been through its memory's queues.
static int64_t reach_element(ts_task *task, ts_buffer *buffer, int64_t index, bool writes) {
    if (index < 0 || index >= buffer_elements(buffer)) {
        ts_view view = ts_range(buffer, index, 1);
        guard_view(task, &view, writes);
    }
    guard_element(task, buffer, index, writes);
    return index * buffer->type.bytes;
}

ts_word ts_load(ts_task *task, ts_buffer *buffer, int64_t index) {
    guard_rights(task, buffer, false);
    int64_t offset = reach_element(task, buffer, index, false);
    ts_word word = {.opaque = buffer_load(buffer, index)};
    if (buffer->at.memory != MEMORY_REGISTERS) {
        access_memory(task, buffer, offset, buffer->type.bytes, ACCESS_SINGLE);
        Cycle issue = bundle_issue(task, INSTRUCTION_LOAD);
        Cycle ready = issue + 1 + access_single_latency(task, buffer);
        word = alu_word(word.opaque, ready, true);
        if (!task->machine->pe.parallel_access)
            task_wait_until(&task->core, CAUSE_MEMORY, ready);
    }
    if (buffer->is_float32)
        return word;
    alu_await(task, word);
    return alu_issue(task, INSTRUCTION_CONVERT, word.opaque);
}

void ts_store(ts_task *task, ts_buffer *buffer, int64_t index, ts_word word) {
    alu_await(task, word);
    guard_rights(task, buffer, true);
    if (!buffer->is_float32)
        alu_await(task, alu_issue(task, INSTRUCTION_CONVERT, word.opaque));
    int64_t offset = reach_element(task, buffer, index, true);
    buffer_store(buffer, index, word.opaque);
    if (buffer->at.memory == MEMORY_REGISTERS)
        return;
    access_memory(task, buffer, offset, buffer->type.bytes, ACCESS_SINGLE | ACCESS_WRITES);
    bundle_issue(task, INSTRUCTION_STORE);
}

// A count lies in a word of float32 bit for bit.
static ts_word word_of_count(int32_t count) {
    ts_word word = {0};
    memcpy(&word.opaque, &count, sizeof count);
    return word;
}

static int32_t count_of_word(ts_task *task, ts_word word) {
    int32_t count;
    memcpy(&count, &word.opaque, sizeof count);
    alu_await(task, word);
    ts_spend(task, task->machine->pe.costs[INSTRUCTION_INTEGER].latency_cycles);
    return count;
}

void ts_send_count(ts_task *task, ts_channel *channel, int32_t count) {
    ts_send(task, channel, word_of_count(count));
}

int32_t ts_receive_count(ts_task *task, ts_channel *channel) {
    return count_of_word(task, ts_receive(task, channel));
}

static void expect_words(ts_task *task, const ts_buffer *buffer) {
    if (buffer && !buffer->is_float32)
        task_fault(&task->core, "it keeps a count in '%s', which is not a buffer of words",
                   buffer->name);
}

void ts_store_count(ts_task *task, ts_buffer *buffer, int64_t index, int32_t count) {
    expect_words(task, buffer);
    ts_store(task, buffer, index, word_of_count(count));
}

int32_t ts_load_count(ts_task *task, ts_buffer *buffer, int64_t index) {
    expect_words(task, buffer);
    return count_of_word(task, ts_load(task, buffer, index));
}
