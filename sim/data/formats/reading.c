#include "sim/data/formats/reading.h"

#include <inttypes.h>

static Shape vector_of(int64_t elements, bool is_complex) {
    return (Shape){1, {elements}, is_complex};
}

// Pairs lie along a last axis of 2 or, where the file gives no axes that matter, side by side.
static bool pair_up(Shape *shape, bool is_reshaped, GError **error) {
    int64_t numbers = shape_elements(shape);
    if (shape->rank > 1 && shape_last_size(shape) == 2) {
        shape->rank--;
        shape->is_complex = true;
        return true;
    }
    if ((shape->rank == 1 || is_reshaped) && numbers % 2 == 0) {
        *shape = vector_of(numbers / 2, true);
        return true;
    }
    g_autofree char *text = shape_text(shape);
    return error_set(error, STATUS_BAD_INPUT,
                     "`complex: true` pairs up a last axis of 2, but its shape is %s (%s)", text,
                     numbers % 2 ? "an odd count of numbers"
                                 : "if the parts alternate, add a `shape` that ends in 2");
}

static void split_pairs(Shape *shape) {
    if (shape->rank == SHAPE_MAX_RANK)
        *shape = vector_of(shape_elements(shape), true);
    shape->sizes[shape->rank++] = 2;
    shape->is_complex = false;
}

static bool expect_samples(const ReadOptions *options, int64_t samples, GError **error) {
    if (samples == 0)
        return error_set(error, STATUS_BAD_INPUT, "it holds no values");
    if (options->offset >= samples)
        return error_set(error, STATUS_BAD_INPUT,
                         "offset is %" PRId64 ", but it holds only %" PRId64 " samples",
                         options->offset, samples);
    if (options->count > samples - options->offset)
        return error_set(error, STATUS_BAD_INPUT,
                         "count is %" PRId64 ", but from offset %" PRId64
                         " on it holds only %" PRId64 " samples",
                         options->count, options->offset, samples - options->offset);
    return true;
}

// Whole rows stay rows.
static Shape shape_of_part(Reading *reading, const Shape *whole, int64_t first, int64_t elements) {
    if (elements == shape_elements(whole))
        return *whole;
    int64_t row = shape_elements(whole) / whole->sizes[0];
    if (first % row == 0 && elements % row == 0) {
        Shape rows = *whole;
        rows.sizes[0] = elements / row;
        return rows;
    }
    g_autofree char *text = shape_text(whole);
    if (!reading->options->shape.rank)
        reading_note(reading, "offset and count cut the rows of %s, so the part is a vector", text);
    return vector_of(elements, whole->is_complex);
}

// Where numbers were paired up, the user's shape may show the pairs as its last axis.
static Shape without_pair_axis(Shape wanted, int64_t elements) {
    bool fits_as_it_is = shape_open_axis(&wanted) < 0 && shape_elements(&wanted) == elements;
    if (wanted.rank > 1 && shape_last_size(&wanted) == 2 && !fits_as_it_is)
        wanted.rank--;
    return wanted;
}

static bool reshape(Shape *part, Shape wanted, GError **error) {
    bool has_too_many = shape_elements(part) > shape_known_elements(wanted);
    return shape_reshape(part, wanted, error) ||
           (has_too_many && error_append(error, " (`count` takes fewer)"));
}

static NumberType tensor_type(const ReadOptions *options, const StoredArray *array) {
    bool fits_float32 = array->type.bytes < 4 || number_types_match(array->type, NUMBER_FLOAT32);
    if (!options->keeps_type)
        return options->keeps_digits && !fits_float32 ? NUMBER_FLOAT64 : NUMBER_FLOAT32;
    return array->is_centred ? NUMBER_FLOAT64 : array->type;
}

bool reading_select(Reading *reading, const StoredArray *array, GError **error) {
    const ReadOptions *options = reading->options;
    Shape whole = array->shape;
    if (options->is_list && !shape_elements(&whole))
        return (reading->tensor = tensor_new(&whole, error)) != NULL;
    bool pairs_up = options->is_complex == ANSWER_YES && !whole.is_complex;
    if (pairs_up && !pair_up(&whole, options->shape.rank > 0, error))
        return false;

    int64_t sample_elements = array->has_channels && whole.rank == 2 ? whole.sizes[1] : 1;
    int64_t samples = shape_elements(&whole) / sample_elements;
    if (!expect_samples(options, samples, error))
        return false;
    int64_t first = options->offset * sample_elements;
    int64_t elements =
        (options->count ? options->count : samples - options->offset) * sample_elements;

    Shape part = shape_of_part(reading, &whole, first, elements);
    if (options->is_complex == ANSWER_NO && part.is_complex)
        split_pairs(&part);
    Shape wanted = pairs_up ? without_pair_axis(options->shape, elements) : options->shape;
    if (wanted.rank && !reshape(&part, wanted, error))
        return false;
    if (!shape_expect_within_limit(&part, error))
        return error_append(error, " (`offset` and `count` take a part of a file)");

    reading->origin.type = array->type;
    reading->first_word = first * (whole.is_complex ? 2 : 1);
    reading->end_word = reading->first_word + shape_words(&part);
    reading->tensor = tensor_new_of(&part, tensor_type(options, array), error);
    return reading->tensor != NULL;
}

static int find_name(const GPtrArray *names, const char *wanted) {
    guint index;
    if (g_ptr_array_find_with_equal_func((GPtrArray *)names, wanted, g_str_equal, &index))
        return (int)index;
    for (index = 0; index < names->len; index++)
        if (g_ascii_strcasecmp(names->pdata[index], wanted) == 0)
            return (int)index;
    return -1;
}

int reading_choose_array(Reading *reading, const GPtrArray *names, GError **error) {
    enum { MOST_LISTED = 40 };
    const char *wanted = reading->options->name;
    int index = wanted ? find_name(names, wanted) : names->len == 1 ? 0 : -1;
    if (index >= 0) {
        g_autofree char *name = g_utf8_make_valid(names->pdata[index], -1);
        reading->origin.name = g_intern_string(name);
        return index;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED + 1); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               i < MOST_LISTED ? (char *)names->pdata[i] : "...");
    if (!names->len)
        error_set(error, STATUS_BAD_INPUT, "it holds no array of numbers");
    else if (wanted)
        error_set(error, STATUS_BAD_INPUT, "it holds no array of numbers named '%s', but has %s",
                  wanted, list->str);
    else
        error_set(error, STATUS_BAD_INPUT, "it holds %u arrays, so `name` must choose one of %s",
                  names->len, list->str);
    return -1;
}

void reading_note(Reading *reading, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(reading->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *reading_stream_path(const Reading *reading) {
    return g_strdup_printf("/proc/self/fd/%d", fileno(reading->stream));
}
