#include "models/pe/pe.h"

#include <inttypes.h>
#include <string.h>

static bool take_registers(ts_task *task, const ts_buffer *buffer, GError **error) {
    int64_t free_bytes = task->machine->pe.register_words * WORD_BYTES - task->register_bytes;
    if (buffer->bytes > free_bytes)
        return error_set(error, STATUS_BAD_INPUT,
                         "buffer '%s' needs %" PRId64 " words, but a compute tile has only %" PRId64
                         " words of registers, of which %" PRId64 " are free",
                         buffer->name, ts_buffer_words(buffer), task->machine->pe.register_words,
                         free_bytes / WORD_BYTES);
    task->register_bytes += buffer->bytes;
    return true;
}

static Space *space_of(Chip *chip, const ts_buffer *buffer) {
    return buffer->at.memory == MEMORY_DDR ? &chip->ddr.space
                                           : &chip->scratchpads[buffer->at.cluster].space;
}

static bool take_memory(ts_task *task, ts_buffer *buffer, GError **error) {
    Space *space = space_of(task->chip, buffer);
    if ((buffer->at.address = space_take(space, buffer->bytes)) >= 0)
        return true;
    g_autofree char *memory = buffer->at.memory == MEMORY_DDR
                                  ? g_strdup("DDR")
                                  : g_strdup_printf("the scratchpad of cluster %d", task->cluster);
    return error_set(error, STATUS_BAD_INPUT,
                     "buffer '%s' needs %" PRId64 " bytes, but %s has %" PRId64
                     ", of which %" PRId64 " are free",
                     buffer->name, buffer->bytes, memory, space->capacity_bytes,
                     space->capacity_bytes - space->used_bytes);
}

bool pe_allocate_buffer(ts_task *task, ts_buffer *buffer, GError **error) {
    bool has_only_registers = task->def.role == TS_COMPUTE && !task->def.needs_memory;
    buffer->at.cluster = task->cluster;
    buffer->at.memory = task->machine->scratchpad.banks ? MEMORY_SCRATCHPAD
                        : has_only_registers            ? MEMORY_REGISTERS
                        : task->machine->ddr.channels   ? MEMORY_DDR
                                                        : MEMORY_TILE;
    bool has_room = buffer->at.memory == MEMORY_REGISTERS ? take_registers(task, buffer, error)
                                                          : take_memory(task, buffer, error);
    return has_room && (buffer->holds_no_values || buffer_take_host_memory(buffer, error));
}

void pe_release_buffer(Chip *chip, const ts_buffer *buffer) {
    if (buffer->at.memory != MEMORY_REGISTERS)
        space_give_back(space_of(chip, buffer), buffer->at.address, buffer->bytes);
}

ts_buffer *ts_allocate(ts_task *task, const char *name, int64_t words) {
    if (words < 0)
        task_fault(&task->core, "buffer '%s' of %" PRId64 " words", name, words);
    task_take_turn(&task->core);
    if (!task->allocated)
        task->allocated = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
    ts_buffer *buffer = buffer_new(name, NUMBER_FLOAT32, words, &task->core);
    g_ptr_array_add(task->allocated, buffer);
    GError *error = NULL;
    if (pe_allocate_buffer(task, buffer, &error))
        return buffer;
    char cause[512];
    g_strlcpy(cause, error->message, sizeof cause);
    g_error_free(error);
    task_fault(&task->core, "scratchpad overflow: %s", cause);
}

void ts_spend(ts_task *task, int64_t cycles) {
    enum { LONG_STEP_CYCLES = 100000000 };
    if (cycles < 0)
        task_fault(&task->core, "it spends %" PRId64 " cycles", cycles);
    cycles = MIN(cycles, CYCLE_LIMIT + 1);
    // The default limit is there to bound the host's time, and one long step takes none.
    if (cycles >= LONG_STEP_CYCLES) {
        task_take_turn(&task->core);
        engine_extend_default_limit(task->core.engine, cycles);
    }
    task_spend(&task->core, CAUSE_OVERHEAD, cycles);
}

void ts_tracepoint(ts_task *task, const char *name, int64_t value) {
    if (!task->core.engine->options.watcher)
        return;
    bool enters = g_str_has_suffix(name, "_ENTER"), exits = g_str_has_suffix(name, "_EXIT");
    g_autofree char *label =
        g_utf8_make_valid(name, enters || exits ? strrchr(name, '_') - name : -1);
    g_autofree char *values = g_strdup_printf("{\"value\":%" PRId64 "}", value);
    task_show_tracepoint(&task->core, (Tracepoint){enters  ? TRACEPOINT_ENTER
                                                   : exits ? TRACEPOINT_EXIT
                                                           : TRACEPOINT_INSTANT,
                                                   label, values});
}

void ts_fault(ts_task *task, const char *format, ...) {
    char cause[4096];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    task_fault(&task->core, "%s", cause);
}
