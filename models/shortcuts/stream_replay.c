#include "models/shortcuts/stream_replay.h"

#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "sim/arithmetic.h"

// A kernel whose streams all differ gains nothing from more.
enum { MOST_RECORDINGS = 4096 };

enum { RESULT = 3 };

// An operand of a step, or its RESULT.
typedef struct {
    uint8_t step, operand;
} Place;

// A constant, or a register that the loop reads before it writes it.
typedef struct {
    Place place;
    uint16_t cell;
} Input;

// What the stream does with one buffer.
typedef struct {
    Place first_view;
    bool writes;
    int64_t low, high; // the numbers that it reaches, counted from that view's first
} Reach;

typedef struct {
    Recording recording;
    int input_count, reach_count;
    Input *inputs; // in the order in which the PE waits for them
    Reach *reaches;
    Place *registers, *accesses; // where each of the loop's comes from
} Entry;

typedef struct Recordings {
    GHashTable *entries; // by key
    StreamKey *key;      // the latest
    Arena arena;
} Recordings;

static void recordings_free(void *pointer) {
    Recordings *recordings = pointer;
    g_hash_table_unref(recordings->entries);
    g_free(recordings->key);
    arena_clear(&recordings->arena);
    g_free(recordings);
}

static Recordings *recordings_of(Chip *chip) {
    if (!chip->recordings) {
        chip->recordings = g_new(Recordings, 1);
        *chip->recordings = (Recordings){g_hash_table_new(stream_key_hash, stream_keys_are_equal),
                                         .key = stream_key_new()};
        chip->free_recordings = recordings_free;
    }
    return chip->recordings;
}

static const ts_operand *operand_at(const Stream *stream, Place place) {
    const ts_step *step = &stream->steps[place.step];
    return place.operand == RESULT ? &step->result : &step->operands[place.operand];
}

// ---- Recording ----

// An entry as it is put together, in the order in which the loop was built.
typedef struct {
    const Stream *stream;
    const Loop *loop;
    int input_count, reach_count, register_count, access_count;
    Input inputs[LOOP_MAX_CELLS];
    Reach reaches[LOOP_MAX_CELLS];
    Place registers[LOOP_MAX_CELLS], accesses[LOOP_MAX_CELLS];
} Draft;

static void note_view(Draft *draft, Place place) {
    const ts_view *view = &operand_at(draft->stream, place)->view;
    Reach *reach = draft->reaches;
    while (reach < draft->reaches + draft->reach_count &&
           operand_at(draft->stream, reach->first_view)->view.buffer != view->buffer)
        reach++;
    if (reach == draft->reaches + draft->reach_count)
        draft->reaches[draft->reach_count++] = (Reach){.first_view = place};

    const Access *access = &draft->loop->accesses[draft->access_count];
    int64_t low, high, first = operand_at(draft->stream, reach->first_view)->view.offset;
    region_bounds(&access->region, &low, &high);
    reach->low = MIN(reach->low, low / view->buffer->type.bytes - first);
    reach->high = MAX(reach->high, high / view->buffer->type.bytes - first);
    reach->writes |= access->writes;
    draft->accesses[draft->access_count++] = place;
}

static void note_operand(Draft *draft, Place place, uint16_t cell) {
    const ts_operand *operand = operand_at(draft->stream, place);
    const Loop *loop = draft->loop;
    bool is_new_register = operand->kind == TS_REGISTER &&
                           draft->register_count < loop->register_count &&
                           loop->registers[draft->register_count].cell == cell;
    if (is_new_register)
        draft->registers[draft->register_count++] = place;
    if (operand->kind == TS_WORD || (is_new_register && place.operand != RESULT))
        draft->inputs[draft->input_count++] = (Input){place, cell};
    if (operand->kind == TS_VIEW)
        note_view(draft, place);
}

static void note_steps(Draft *draft) {
    uint8_t step = 0;
    for (const Action *action = draft->loop->actions; action->code != ACTION_END; action++) {
        if (action->kind != ACTION_COMPUTE)
            continue;
        for (int i = 0; i < alu_operand_count((ts_op)action->code); i++)
            note_operand(draft, (Place){step, (uint8_t)i}, action->operands[i]);
        note_operand(draft, (Place){step, RESULT}, action->cell);
        step++;
    }
}

static Entry *entry_new(Arena *arena, const Stream *stream, const Loop *loop) {
    g_autofree Draft *draft = g_new(Draft, 1);
    draft->stream = stream;
    draft->loop = loop;
    draft->input_count = draft->reach_count = draft->register_count = draft->access_count = 0;
    note_steps(draft);
    Entry *entry = arena_take(arena, sizeof *entry);
    *entry = (Entry){
        .input_count = draft->input_count,
        .reach_count = draft->reach_count,
        .inputs = ARENA_COPY(arena, draft->inputs, draft->input_count),
        .reaches = ARENA_COPY(arena, draft->reaches, draft->reach_count),
        .registers = ARENA_COPY(arena, draft->registers, draft->register_count),
        .accesses = ARENA_COPY(arena, draft->accesses, draft->access_count),
    };
    return entry;
}

// Whether there is a key, which is then the recordings' latest.
static bool write_key(ts_task *task, const Stream *stream) {
    return alu_allows_bulk(task) && task->machine->scratchpad.banks &&
           stream_key_write(recordings_of(task->chip)->key, task, stream);
}

void stream_record(ts_task *task, const Stream *stream, bool is_independent,
                   const LongOperation *cost) {
    if (!write_key(task, stream))
        return;
    Recordings *recordings = task->chip->recordings;
    Arena *arena = &recordings->arena;
    if (g_hash_table_size(recordings->entries) == MOST_RECORDINGS ||
        g_hash_table_contains(recordings->entries, recordings->key))
        return;
    Entry *entry = entry_new(arena, stream, task->loop);
    entry->recording =
        (Recording){loop_copy(task->loop, arena), is_independent, long_operation_save(cost, arena)};
    g_hash_table_insert(recordings->entries,
                        arena_copy(arena, recordings->key, stream_key_bytes(recordings->key)),
                        entry);
}

// ---- Replaying ----

static bool is_allowed(const Reach *reach, const Stream *stream) {
    const ts_view *view = &operand_at(stream, reach->first_view)->view;
    return view->offset + reach->low >= 0 &&
           view->offset + reach->high <= buffer_elements(view->buffer) &&
           !(reach->writes && view->buffer->is_read_only);
}

const Recording *stream_find_recording(ts_task *task, const Stream *stream) {
    if (!write_key(task, stream))
        return NULL;
    const Recordings *recordings = task->chip->recordings;
    const Entry *entry = g_hash_table_lookup(recordings->entries, recordings->key);
    for (int i = 0; entry && i < entry->reach_count; i++)
        if (!is_allowed(&entry->reaches[i], stream))
            return NULL;
    return entry ? &entry->recording : NULL;
}

static ts_word input_word(const Input *input, const Stream *stream) {
    const ts_operand *operand = operand_at(stream, input->place);
    return operand->kind == TS_WORD ? operand->word : *operand->reg;
}

static bool has_claimed_buffer(const Entry *entry, const Stream *stream) {
    for (int i = 0; i < entry->reach_count; i++) {
        const ts_buffer *buffer = operand_at(stream, entry->reaches[i].first_view)->view.buffer;
        if (buffer->claims && buffer->claims->len)
            return true;
    }
    return false;
}

static void load_accesses(ts_task *task, const Entry *entry, const Stream *stream) {
    const Loop *loop = entry->recording.loop;
    for (int i = 0; i < loop->access_count; i++) {
        const ts_view *view = &operand_at(stream, entry->accesses[i])->view;
        Access *access = &loop->accesses[i];
        access->region.buffer = view->buffer;
        access->region.offset = view->offset * view->buffer->type.bytes;
        walk_restart(&access->walk, view->buffer, view->offset);
        guard_hazards(task, &access->region, access->writes);
    }
}

void stream_load_recording(ts_task *task, const Recording *recording, const Stream *stream) {
    const Entry *entry = CONTAINER_OF(recording, Entry, recording);
    Loop *loop = recording->loop;
    for (int i = 0; i < entry->input_count; i++)
        alu_await(task, input_word(&entry->inputs[i], stream));
    task->operations += stream->count * loop->operations;
    if (entry->reach_count)
        task_take_turn(&task->core);

    for (int i = 0; i < entry->input_count; i++)
        loop->cells[entry->inputs[i].cell] = scalar_in(input_word(&entry->inputs[i], stream));
    for (int i = 0; i < loop->register_count; i++)
        loop->registers[i].variable = operand_at(stream, entry->registers[i])->reg;
    if (alu_needs_values(task) || has_claimed_buffer(entry, stream))
        load_accesses(task, entry, stream);
}
