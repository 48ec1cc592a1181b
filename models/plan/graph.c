#include "models/plan/graph.h"

#include "models/pe/barrier.h"
#include "models/pe/channel.h"
#include "models/pe/semaphore.h"

#include <inttypes.h>
#include <string.h>

bool ts_fits(ts_plan *plan, int64_t tiles, int64_t columns, int64_t rows) {
    const NocSpec *noc = &plan->machine->noc;
    // Only wires care for the shape.
    return tiles <= plan->share.tiles + plan_edge_ports(plan) &&
           (plan->share.has_dma || !plan->machine->clusters ||
            (columns <= noc->columns && rows <= noc->rows));
}

void ts_relax(ts_plan *plan, bool is_relaxed) {
    plan->is_relaxed = is_relaxed;
}

void graph_set_arithmetic(ts_task *task, const ts_plan *plan) {
    task->is_relaxed = plan->is_relaxed;
    task->type = buffer_number_type(plan->task_type);
    task->is_fixed_point = number_is_integer(task->type);
    task->may_use_matrix_unit = plan->may_use_matrix_unit;
}

ts_task *ts_task_new(ts_plan *plan, ts_task_def def, const char *name_format, ...) {
    char name[128];
    va_list arguments;
    va_start(arguments, name_format);
    g_vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    if (!def.run || def.place.x < 0 || def.place.y < 0 ||
        MAX(def.place.x, def.place.y) >= MACHINE_MAX_TILES)
        ts_refuse(plan, NULL, "task %s needs a function to run, and a place from 0 to %d", name,
                  MACHINE_MAX_TILES - 1);
    if (plan->tasks->len == MIN(plan->share.tiles + plan_edge_ports(plan), PLAN_MAX_TASKS))
        ts_refuse(plan, "mapping.", "no PE is left for task %s: the mapping may use %" PRId64, name,
                  plan->share.tiles);
    graph_number_type(plan, name, plan->task_type);
    ts_task *task = arena_take(&plan->task_arena, sizeof *task);
    *task = (ts_task){.core.name = g_strdup(name),
                      .machine = plan->machine,
                      .plan = plan,
                      .arena = &plan->stream_arena,
                      .hot_arena = &plan->hot_arena,
                      .def = def,
                      .cluster = -1,
                      .pe = -1};
    graph_set_arithmetic(task, plan);
    g_ptr_array_add(plan->tasks, task);
    return task;
}

void graph_clear_task(ts_task *task) {
    g_clear_pointer(&task->allocated, g_ptr_array_unref);
    g_clear_pointer(&task->copies, g_ptr_array_unref);
    g_clear_pointer(&task->fibers, g_ptr_array_unref);
    g_clear_pointer(&task->bank_loads, g_array_unref);
    g_free((char *)task->core.name);
    g_free((char *)task->core.place);
}

const char *graph_role_name(ts_role role) {
    return role == TS_COMPUTE ? "compute" : role == TS_MEMORY ? "memory" : "io";
}

ts_channel *ts_channel_new(ts_plan *plan, ts_channel_def def) {
    const char *name = def.name ? def.name : "channel";
    if (!def.from || !def.to || def.from == def.to)
        ts_refuse(plan, NULL, "channel '%s' must join two different tasks", name);
    if (def.token_words < 0 || def.token_words > CHANNEL_MAX_TOKEN_WORDS || def.tokens < 0 ||
        def.tokens > CHANNEL_MAX_TOKENS)
        ts_refuse(plan, "mapping.",
                  "channel '%s' asks for %" PRId64 " tokens of %" PRId64
                  " words; the limits are %d and %d",
                  name, def.tokens, def.token_words, CHANNEL_MAX_TOKENS, CHANNEL_MAX_TOKEN_WORDS);
    if (number_is_in_blocks(graph_number_type(plan, name, def.type)))
        ts_refuse(plan, NULL, "channel '%s' cannot carry block floating point", name);
    ts_channel *channel = channel_new(def);
    g_ptr_array_add(plan->channels, channel);
    return channel;
}

ts_barrier *ts_barrier_new(ts_plan *plan, const char *name) {
    ts_barrier *barrier = barrier_new(name);
    g_ptr_array_add(plan->barriers, barrier);
    return barrier;
}

ts_semaphore *ts_semaphore_new(ts_plan *plan, const char *name, ts_task *owner) {
    if (!owner)
        ts_refuse(plan, NULL, "semaphore '%s' has no owner", name);
    ts_semaphore *semaphore = semaphore_new(name, owner);
    g_ptr_array_add(plan->semaphores, semaphore);
    return semaphore;
}

NumberType graph_number_type(ts_plan *plan, const char *name, ts_number_type type) {
    NumberType known = buffer_number_type(type);
    if (!known.kind)
        ts_refuse(plan, NULL, "the type of '%s' is %d, which is no ts_number_type", name,
                  (int)type);
    return known;
}

static ts_buffer *add_buffer(ts_plan *plan, const char *name, ts_number_type type, int64_t count,
                             Task *owner) {
    if (count < 0 || count > TENSOR_MAX_WORDS)
        ts_refuse(plan, "mapping.", "buffer '%s' of %" PRId64 " words: the limit is %" PRId64, name,
                  count, TENSOR_MAX_WORDS);
    ts_buffer *buffer = buffer_new(name, graph_number_type(plan, name, type), count, owner);
    g_ptr_array_add(plan->buffers, buffer);
    if (!owner)
        buffer->data = ts_host_memory(plan, buffer->bytes, 1);
    return buffer;
}

ts_buffer *ts_table_new(ts_plan *plan, const char *name, const float *values, int64_t words) {
    ts_buffer *buffer = add_buffer(plan, name, TS_FLOAT32, words, NULL);
    memcpy(buffer->words, values, (size_t)buffer->bytes);
    buffer->is_read_only = true;
    return buffer;
}

ts_buffer *ts_table_new_of(ts_plan *plan, const char *name, ts_number_type type,
                           const double *values, int64_t count) {
    ts_buffer *buffer = add_buffer(plan, name, type, count, NULL);
    float block[BLOCK_NUMBERS];
    for (int64_t i = 0; i < buffer_elements(buffer); i++)
        buffer_store(buffer, i, i < count ? values[i] : 0, block);
    buffer->is_read_only = true;
    return buffer;
}

ts_buffer *ts_global_new_of(ts_plan *plan, const char *name, ts_number_type type, int64_t count) {
    if (!plan->machine->ddr.channels)
        ts_refuse(plan, NULL, "buffer '%s' needs DDR, which machine %s lacks", name,
                  plan->machine->name);
    return add_buffer(plan, name, type, count, NULL);
}

ts_buffer *ts_local_new_of(ts_plan *plan, ts_task *owner, const char *name, ts_number_type type,
                           int64_t count) {
    if (!owner)
        ts_refuse(plan, NULL, "buffer '%s' has no owner", name);
    return add_buffer(plan, name, type, count, &owner->core);
}

ts_buffer *ts_global_new(ts_plan *plan, const char *name, int64_t words) {
    return ts_global_new_of(plan, name, TS_FLOAT32, words);
}

ts_buffer *ts_local_new(ts_plan *plan, ts_task *owner, const char *name, int64_t words) {
    return ts_local_new_of(plan, owner, name, TS_FLOAT32, words);
}
