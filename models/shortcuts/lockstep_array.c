#include "models/shortcuts/lockstep_array.h"

#include <string.h>

// Of an element or a fifo, in cycles, so that times keep to 32 bits for long.
enum { LONGEST_DELAY = 1 << 10 };

// ---- The program ----

static bool add_send(TileArray *array, const Action *action, int number) {
    const Fifo *fifo = action->fifo;
    const FifoEnds *ends = fifo->ends;
    if (number == ARRAY_MAX_WIRES || ends->depth > ARRAY_MAX_DEPTH ||
        fifo_latency(fifo) > LONGEST_DELAY)
        return false;
    array->wires[number] = (Wires){ends->receiver->id - ends->sender->id, (int)ends->depth,
                                   (int32_t)fifo->credit_cycles, (int32_t)fifo_latency(fifo),
                                   .send_cycles = fifo->send_cycles};
    array->most_step_cycles += fifo_latency(fifo) + fifo->credit_cycles;
    return true;
}

static bool take_program(TileArray *array, const Loop *loop) {
    Cycle cycles = loop->compute_cycles + loop->memory_cycles;
    if (loop->action_count > ARRAY_MAX_ACTIONS || loop->cell_count > ARRAY_MAX_CELLS ||
        loop->access_count || cycles < 1 || cycles > LONGEST_DELAY)
        return false;
    array->most_step_cycles = cycles;
    int receives = 0;
    for (int i = 0; i < loop->action_count; i++) {
        const Action *action = &loop->actions[i];
        array->wires_of[i] = action->kind == ACTION_SEND ? array->wire_count : receives;
        receives += action->kind == ACTION_RECEIVE;
        if (action->kind == ACTION_SEND && !add_send(array, action, array->wire_count++))
            return false;
    }
    array->action_count = loop->action_count;
    array->cell_count = loop->cell_count;
    memcpy(array->actions, loop->actions, (size_t)(loop->action_count + 1) * sizeof(Action));
    return receives == array->wire_count;
}

// With a margin on either side, for the sends of tiles near an end.
static int32_t *field_new(TileArray *array, int margin) {
    // An odd number of lines, so that the fields use different sets of the host's cache.
    enum { LINE_WORDS = HOST_LINE_BYTES / sizeof(int32_t) };
    margin = (int)round_up(margin, LINE_WORDS);
    size_t words = (size_t)array->chunks * ARRAY_CHUNK + 2 * (size_t)margin + LINE_WORDS;
    return (int32_t *)arena_take(&array->arena, words * sizeof(int32_t)) + margin;
}

static void add_fields(TileArray *array, Wires *wires) {
    int margin = ABS(wires->offset);
    wires->head = field_new(array, margin);
    wires->count = field_new(array, margin);
    wires->next_send = field_new(array, margin);
    for (int slot = 0; slot < wires->depth; slot++) {
        wires->cycles[slot] = field_new(array, margin);
        wires->values[slot] = field_new(array, margin);
    }
}

TileArray *tile_array_new(const ts_task *task, int ids) {
    TileArray program = {.is_fused = task->machine->pe.fma};
    if (!take_program(&program, task->loop))
        return NULL;
    TileArray *array = g_memdup2(&program, sizeof program);
    array->chunks = (int)divide_up(ids, ARRAY_CHUNK);
    int32_t **fields[] = {&array->next, &array->now, &array->left, &array->send_cycles,
                          &array->skipped};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *fields[i] = field_new(array, 0);
    for (int cell = 0; cell < array->cell_count; cell++)
        array->cells[cell] = field_new(array, 0);
    for (int i = 0; i < array->wire_count; i++)
        add_fields(array, &array->wires[i]);
    for (int id = 0; id < array->chunks * ARRAY_CHUNK; id++)
        array->next[id] = ARRAY_ABSENT;
    array->is_active = arena_take(&array->arena, (size_t)array->chunks);
    array->was_active = arena_take(&array->arena, (size_t)array->chunks);
    array->finished = g_array_new(false, false, sizeof(int));
    return array;
}

void tile_array_free(TileArray *array) {
    g_array_unref(array->finished);
    arena_clear(&array->arena);
    g_free(array);
}
