#include "sim/data/layout.h"

#include "sim/data/block_float.h"

#include <math.h>
#include <string.h>

Layout *layout_new(const char *name, int64_t bytes, const Field *fields, int64_t field_count) {
    size_t field_bytes = (size_t)field_count * sizeof *fields;
    Layout *layout = g_rc_box_alloc(sizeof *layout + field_bytes);
    *layout = (Layout){g_intern_string(name), bytes, field_count};
    memcpy(layout->fields, fields, field_bytes);
    return layout;
}

Layout *layout_of_type(NumberType type) {
    // The numbers of a block have no bytes of their own, so they all stand at its start.
    Field fields[BLOCK_NUMBERS];
    for (int i = 0; i < number_group(type); i++)
        fields[i] = (Field){type, 0};
    return layout_new(number_type_name(type), type.bytes, fields, number_group(type));
}

Layout *layout_of_real_parts(NumberType type) {
    g_autofree char *name = g_strconcat("complex ", number_type_name(type), NULL);
    return layout_new(name, 2 * type.bytes, &(Field){type, 0}, 1);
}

Layout *layout_copy(const Layout *layout) {
    return g_memdup2(layout, sizeof *layout + (size_t)layout->field_count * sizeof(Field));
}

Layout *layout_ref(Layout *layout) {
    return g_rc_box_acquire(layout);
}

void layout_unref(Layout *layout) {
    if (layout)
        g_rc_box_release(layout);
}

bool layout_is_uniform(const Layout *layout) {
    for (int64_t i = 1; i < layout->field_count; i++)
        if (!number_types_match(layout->fields[i].type, layout->fields[0].type))
            return false;
    return true;
}

bool layout_is_array_of(const Layout *layout, NumberType type) {
    return layout_is_uniform(layout) && number_types_match(layout->fields[0].type, type) &&
           layout->bytes * number_group(type) == layout->field_count * type.bytes;
}

bool layout_has_reals(const Layout *layout) {
    for (int64_t i = 0; i < layout->field_count; i++)
        if (!number_is_integer(layout->fields[i].type))
            return true;
    return false;
}

bool layouts_match(const Layout *a, const Layout *b) {
    NumberType type = a->fields[0].type;
    if (layout_is_array_of(a, type))
        return layout_is_array_of(b, type);
    bool is_same = a->bytes == b->bytes && a->field_count == b->field_count;
    for (int64_t i = 0; is_same && i < a->field_count; i++)
        is_same = a->fields[i].offset == b->fields[i].offset &&
                  number_types_match(a->fields[i].type, b->fields[i].type);
    return is_same;
}

int64_t layout_bytes(const Layout *layout, int64_t count) {
    int64_t records = count / layout->field_count;
    return records * layout->bytes + layout->fields[count % layout->field_count].offset;
}

NumberType layout_type_at(const Layout *layout, int64_t index) {
    return layout->fields[index % layout->field_count].type;
}

long double layout_load(const Layout *layout, const char *data, int64_t index) {
    NumberType type = layout_type_at(layout, index);
    if (number_is_in_blocks(type))
        return number_at(data, type, index);
    return number_load(data + layout_bytes(layout, index), type);
}

static bool has_overflowed(const char *place, NumberType type, long double value) {
    enum { LARGEST_HALF = 65504 };
    return fabsl(value) > LARGEST_HALF && isfinite(value) && isinf(number_load(place, type));
}

static Losses convert_to_blocks(char *to, NumberType type, const char *from,
                                const Layout *from_layout, int64_t count) {
    Losses losses = {0};
    for (int64_t first = 0; first < count; first += BLOCK_NUMBERS, to += type.bytes) {
        float numbers[BLOCK_NUMBERS];
        for (int i = 0; i < BLOCK_NUMBERS; i++)
            numbers[i] = (float)layout_load(from_layout, from, first + i);
        losses.overflowed += block_float_store(to, number_bits(type), numbers);
    }
    return losses;
}

void losses_add(Losses *all, Losses part, int64_t first) {
    all->rounded += part.rounded;
    all->overflowed += part.overflowed;
    if (part.has_misfit && (!all->has_misfit || first + part.index < all->index))
        *all = (Losses){all->rounded, true, first + part.index, part.value, all->overflowed};
}

Losses layout_convert(char *to, const Layout *to_layout, const char *from,
                      const Layout *from_layout, int64_t count, bool is_strict) {
    Losses losses = {0};
    if (layouts_match(to_layout, from_layout)) {
        memcpy(to, from, (size_t)layout_bytes(to_layout, count));
        return losses;
    }
    NumberType first_type = to_layout->fields[0].type;
    if (number_is_in_blocks(first_type))
        return convert_to_blocks(to, first_type, from, from_layout, count);
    bool rounds =
        !is_strict && layout_is_array_of(from_layout, NUMBER_FLOAT32) && first_type.bytes == 1;
    for (int64_t i = 0; i < count; i++) {
        long double value = layout_load(from_layout, from, i);
        char *place = to + layout_bytes(to_layout, i);
        NumberType type = layout_type_at(to_layout, i);
        bool is_stored = number_store(place, type, value);
        bool overflows = is_stored && has_overflowed(place, type, value);
        if (is_stored && !(overflows && is_strict)) {
            losses.overflowed += overflows;
            continue;
        }
        if (!rounds || !number_store(place, type, rintl(value)))
            return (Losses){losses.rounded, true, i, value, losses.overflowed};
        losses.rounded++;
    }
    return losses;
}

static bool holds_all(NumberType type, const Layout *layout, const char *data, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        long double value = layout_load(layout, data, i), stored;
        if (!number_store(&stored, type, value) ||
            (number_load(&stored, type) != value && !isnan(value)))
            return false;
    }
    return true;
}

// Of a struct, the first that changes none of its numbers. Only 64-bit integers need the later
// ones.
static NumberType exact_type(const Layout *layout, const char *data, int64_t count) {
    NumberType first = layout->fields[0].type;
    // NumPy has neither of these.
    if (number_is_in_blocks(first) || number_types_match(first, NUMBER_BFLOAT16))
        return NUMBER_FLOAT32;
    if (layout_is_uniform(layout))
        return first;
    bool has_reals = layout_has_reals(layout);
    NumberType usual = {has_reals ? 'f' : 'i', 8}, whole = {'u', 8};
    if (holds_all(usual, layout, data, count))
        return usual;
    return !has_reals && holds_all(whole, layout, data, count) ? whole : NUMBER_EXTENDED;
}

Tensor *layout_unpack(const Layout *layout, const char *data, const Shape *shape, GError **error) {
    int64_t count = shape_words(shape);
    Tensor *tensor = tensor_new_of(shape, exact_type(layout, data, count), error);
    if (!tensor)
        return NULL;
    if (layout_is_array_of(layout, tensor->type))
        memcpy(tensor->data, data, (size_t)layout_bytes(layout, count));
    else
        for (int64_t i = 0; i < count; i++)
            tensor_set(tensor, i, layout_load(layout, data, i));
    return tensor;
}
