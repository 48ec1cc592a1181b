#include "frontends/opencl/host/layout.h"

#include "frontends/opencl/host/program.h"

Layout layout_of(ts_plan *plan, const json_t *argument) {
    const json_t *rows = json_object_get(argument, "fields");
    int64_t count = (int64_t)json_array_size(rows);
    Layout layout = {summary_text(argument, "type"), summary_integer(argument, "bytes"),
                     ts_host_memory(plan, count + 1, sizeof(Field)), count, true};
    for (int64_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        NumberType type = {*json_string_value(json_array_get(row, 0)), (int)summary_item(row, 1)};
        layout.fields[i] = (Field){type, summary_item(row, 2)};
        layout.is_uniform &=
            type.kind == layout.fields->type.kind && type.bytes == layout.fields->type.bytes;
    }
    return layout;
}

void layout_fit(Layout *layout, const Shape *shape) {
    Field first = layout->fields[0];
    if (layout->is_uniform && layout->field_count == 3 && layout->bytes == 4 * first.type.bytes &&
        shape->rank && shape->sizes[shape->rank - 1] % 4 == 0)
        layout->fields[layout->field_count++] = (Field){first.type, 3 * first.type.bytes};
}

static int64_t offset_of(const Layout *layout, int64_t index) {
    return index / layout->field_count * layout->bytes +
           layout->fields[index % layout->field_count].offset;
}

int64_t layout_bytes(const Layout *layout, int64_t count) {
    return offset_of(layout, count);
}

bool layout_is_words(const Layout *layout) {
    NumberType type = layout->fields->type;
    return layout->is_uniform && type.kind == 'f' && type.bytes == WORD_BYTES &&
           layout->bytes == layout->field_count * WORD_BYTES;
}

NumberType layout_tensor_type(const Layout *layout) {
    bool has_real = false;
    for (int64_t i = 0; i < layout->field_count; i++)
        has_real |= layout->fields[i].type.kind == 'f';
    return layout->is_uniform ? layout->fields->type : (NumberType){has_real ? 'f' : 'i', 8};
}

bool layout_store(const Layout *layout, char *values, int64_t index, long double value) {
    return number_store(values + offset_of(layout, index),
                        layout->fields[index % layout->field_count].type, value);
}

long double layout_load(const Layout *layout, const char *values, int64_t index) {
    return number_load(values + offset_of(layout, index),
                       layout->fields[index % layout->field_count].type);
}
