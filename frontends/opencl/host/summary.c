#include "frontends/opencl/host/summary.h"

#include "sim/config/node.h"

static int64_t integer_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const char *text_of(const json_t *object, const char *key) {
    return g_intern_string(json_string_value(json_object_get(object, key)));
}

static int64_t item_of(const json_t *row, size_t index) {
    return json_integer_value(json_array_get(row, index));
}

// An array with an item of that size for each row.
static GArray *read_rows(const json_t *rows, guint size,
                         void (*read)(void *item, const json_t *row)) {
    guint count = (guint)json_array_size(rows);
    GArray *items = g_array_set_size(g_array_new(false, true, size), count);
    for (size_t i = 0; i < count; i++)
        read(items->data + i * size, json_array_get(rows, i));
    return items;
}

static void read_field(void *item, const json_t *row) {
    NumberType type = {*json_string_value(json_array_get(row, 0)), (int)item_of(row, 1)};
    *(Field *)item = (Field){type, item_of(row, 2)};
}

static void read_parameter(void *item, const json_t *row) {
    g_autoptr(GArray) fields = read_rows(json_object_get(row, "fields"), sizeof(Field), read_field);
    *(KernelParameter *)item = (KernelParameter){
        .name = text_of(row, "name"),
        .qualifiers = text_of(row, "qualifiers"),
        .space = (AddressSpace)integer_of(row, "space"),
        .is_pointer = json_is_true(json_object_get(row, "is_pointer")),
        .is_written = json_is_true(json_object_get(row, "is_written")),
        .slot = integer_of(row, "slot"),
        .layout = layout_new(text_of(row, "type"), integer_of(row, "bytes"),
                             &g_array_index(fields, Field, 0), fields->len),
    };
}

static void read_object(void *item, const json_t *row) {
    *(ProgramObject *)item =
        (ProgramObject){text_of(row, "name"), (AddressSpace)integer_of(row, "space"),
                        integer_of(row, "bytes"), (Storage)integer_of(row, "storage")};
}

static void read_line(void *item, const json_t *row) {
    const char *file = json_string_value(json_array_get(row, 0));
    *(SourceLine *)item = (SourceLine){g_intern_string(file), (int)item_of(row, 1)};
}

static void read_site(void *item, const json_t *row) {
    *(ProgramSite *)item = (ProgramSite){(int)item_of(row, 0), (AddressSpace)item_of(row, 1),
                                         item_of(row, 2), (int)item_of(row, 3)};
}

static void read_block_row(void *item, const json_t *row) {
    BlockRow *into = item;
    *into = (BlockRow){.line = (int)item_of(row, 0),
                       .kind = (InstructionKind)item_of(row, 1),
                       .elements = item_of(row, 2),
                       .bits = item_of(row, 3),
                       .result_bits = item_of(row, 4),
                       .flags = (int)item_of(row, 5),
                       .space = (AddressSpace)item_of(row, 6)};
    const json_t *operands = json_array_get(row, 7);
    for (size_t i = 0; i < INSTRUCTION_MAX_OPERANDS; i++)
        into->operands[i] = i < json_array_size(operands) ? (int)item_of(operands, i) : NO_OPERAND;
}

static void read_block(void *item, const json_t *row) {
    *(ProgramBlock *)item =
        (ProgramBlock){(BlockShape)item_of(row, 0),
                       read_rows(json_array_get(row, 1), sizeof(BlockRow), read_block_row)};
}

static NativeNeeds native_needs_of(const json_t *needs) {
    return (NativeNeeds){.is_needed = json_is_true(json_object_get(needs, "is_needed")),
                         .starts_threads = json_is_true(json_object_get(needs, "starts_threads")),
                         .has_heap = json_is_true(json_object_get(needs, "has_heap")),
                         .constructors = (int)integer_of(needs, "constructors"),
                         .frame_bytes = integer_of(needs, "frame_bytes")};
}

bool summary_read(Summary *summary, const char *path, GError **error) {
    g_autoptr(json_t) json = json_load_file(path, 0, NULL);
    if (!json)
        return error_set(error, STATUS_HOST_FAULT, "%s is damaged: remove its folder", path);
    const json_t *required = json_object_get(json, "required");
    const json_t *hinted = json_object_get(json, "hinted");
    *summary = (Summary){
        .entry = text_of(json, "entry"),
        .required_axes = (int)json_array_size(required),
        .required = {item_of(required, 0), item_of(required, 1), item_of(required, 2)},
        .hinted = {item_of(hinted, 0), item_of(hinted, 1), item_of(hinted, 2)},
        .parameters =
            read_rows(json_object_get(json, "arguments"), sizeof(KernelParameter), read_parameter),
        .objects = read_rows(json_object_get(json, "objects"), sizeof(ProgramObject), read_object),
        .lines = read_rows(json_object_get(json, "lines"), sizeof(SourceLine), read_line),
        .sites = read_rows(json_object_get(json, "sites"), sizeof(ProgramSite), read_site),
        .blocks = read_rows(json_object_get(json, "blocks"), sizeof(ProgramBlock), read_block),
        .step_count = (int)integer_of(json, "steps"),
        .native = native_needs_of(json_object_get(json, "native")),
        .has_variables = json_is_true(json_object_get(json, "has_variables")),
        .has_dropped_hints = json_is_true(json_object_get(json, "has_dropped_hints")),
        .slot_count = integer_of(json, "slots"),
        .frame_bytes = integer_of(json, "frame_bytes"),
    };
    return true;
}

void summary_clear(Summary *summary) {
    for (guint i = 0; i < summary->parameters->len; i++)
        layout_unref(summary_parameter(summary, i)->layout);
    for (guint i = 0; i < summary->blocks->len; i++)
        g_array_unref(g_array_index(summary->blocks, ProgramBlock, i).rows);
    GArray *arrays[] = {summary->parameters, summary->objects, summary->lines, summary->sites,
                        summary->blocks};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}
