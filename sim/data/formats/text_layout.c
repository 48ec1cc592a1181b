#include "sim/data/formats/text_layout.h"

#include "sim/data/formats/headings.h"
#include "sim/data/formats/text_header.h"
#include "sim/data/formats/text_rows.h"
#include "sim/data/formats/text_value.h"

#include <string.h>

typedef struct {
    Reading *reading;
    const Table *table;
    const TextHeader *header;
    TextLayout *layout;
} Survey;

// NULL if there is no header.
static const char *heading_of(const Survey *survey, guint column) {
    return survey->header->names ? survey->header->names->pdata[column] : NULL;
}

// A name, a date or a time of day, and not a number that was mistyped or has a unit.
static bool is_label(const char *cell) {
    if (g_ascii_isdigit(*cell))
        return strpbrk(cell, "-/:") && g_regex_match_simple("^\\d+([-/]\\d+[-/]|:)\\d", cell, 0, 0);
    return !text_cell_looks_like_data(cell);
}

static bool holds_only_labels(const Survey *survey, guint column) {
    const Table *table = survey->table;
    bool has_name = false;
    for (guint row = survey->header->first_row; row < table_row_count(table); row++) {
        if (text_row_is_comment(table, row))
            continue;
        const char *cell = table_cell(table, row, column);
        if (!is_label(cell))
            return false;
        // Rows may be lettered up to i and j, but those letters alone are numbers.
        TextValue value;
        has_name |= !text_value_parse(cell, &value);
    }
    return has_name;
}

// A heading that is missing shows an index in the first columns, or in any that counts the rows.
static bool labels_rows(const Survey *survey, guint column, bool is_first) {
    const char *heading = heading_of(survey, column);
    bool has_labels = holds_only_labels(survey, column);
    bool counts = heading && text_column_counts(survey->table, survey->header->first_row, column);
    bool has_one_row = survey->header->first_row + 1 == table_row_count(survey->table);
    if (heading && (counts || is_first) && heading_is_placeholder(heading)) {
        if (!(is_first && (counts || has_labels)))
            reading_note(survey->reading,
                         "column %u has no heading, so it is left out as an index (`index: false` "
                         "reads it as data)",
                         column + 1);
        return true;
    }
    bool is_quoted_count = column == 0 && survey->header->has_quoted_row_names;
    // In a list of indices, a column that is headed "row" is one of them.
    bool is_named_count =
        counts && !survey->reading->options->is_list && heading_numbers_rows(heading);
    if (heading ? is_named_count : is_quoted_count) {
        reading_note(
            survey->reading,
            "column %u numbers the rows, and is left out (`index: false` reads it as data)",
            column + 1);
        return true;
    }
    // A word in a lone row is as likely a mistake.
    if (!has_labels || (has_one_row && !heading))
        return false;
    reading_note(survey->reading, "column %u holds no numbers, and is left out as the rows' names",
                 column + 1);
    return true;
}

static void take_all_but_labels(const Survey *survey) {
    Answer has_index = survey->reading->options->has_index;
    GArray *columns = survey->layout->columns;
    guint width = survey->header->width;
    for (guint column = has_index == ANSWER_YES; column < width; column++) {
        bool is_only_one_left = !columns->len && column + 1 == width;
        if (has_index == ANSWER_NO || is_only_one_left ||
            !labels_rows(survey, column, !columns->len))
            g_array_append_val(columns, column);
    }
}

// A heading comes before a number, since pandas heads its columns with numbers.
static bool find_column(const Survey *survey, const char *name, guint *column) {
    guint width = survey->header->width;
    for (int is_loose = 0; survey->header->names && is_loose < 2; is_loose++) {
        for (*column = 0; *column < width; ++*column) {
            const char *heading = heading_of(survey, *column);
            if (is_loose ? g_ascii_strcasecmp(heading, name) == 0 : g_str_equal(heading, name))
                return true;
        }
    }
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(name, 10, 1, width, &number, NULL);
    *column = (guint)number - 1;
    return is_number;
}

static bool take_named(const Survey *survey, GError **error) {
    for (char **name = survey->reading->options->columns; *name; name++) {
        guint column;
        if (find_column(survey, *name, &column)) {
            g_array_append_val(survey->layout->columns, column);
            continue;
        }
        error_set(error, STATUS_BAD_INPUT, "it has no column '%s': its columns are 1 to %u", *name,
                  survey->header->width);
        for (guint i = 0; survey->header->names && i < MIN(survey->header->width, 40); i++)
            error_append(error, "%s'%s'", i ? ", " : ", headed ", heading_of(survey, i));
        return false;
    }
    return true;
}

static guint column_at(const Survey *survey, guint index) {
    return g_array_index(survey->layout->columns, guint, index);
}

// The first of the headings that is no part, or NULL. Unless `any`, one such as "time" is passed.
static const char *first_unpaired(const GPtrArray *headings, const GArray *parts, bool any) {
    g_autofree bool *is_part = g_new0(bool, headings->len);
    for (guint i = 0; i < parts->len; i++)
        is_part[g_array_index(parts, guint, i)] = true;
    for (guint i = 0; i < headings->len; i++)
        if (!is_part[i] && (any || !heading_places_samples(headings->pdata[i])))
            return headings->pdata[i];
    return NULL;
}

static void pair_by_headings(const Survey *survey) {
    Reading *reading = survey->reading;
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    for (guint i = 0; i < survey->layout->columns->len; i++)
        g_ptr_array_add(headings, (char *)heading_of(survey, column_at(survey, i)));
    g_autoptr(GArray) parts = headings_find_parts(headings);
    bool is_asked = reading->options->is_complex == ANSWER_YES;
    if (!parts->len || (!is_asked && first_unpaired(headings, parts, false))) {
        if (!is_asked && headings_name_both_parts(headings))
            reading_note(
                reading,
                "its columns are read as real numbers, but some may be the parts of complex ones "
                "(`complex: true` pairs them, and `columns` chooses which)");
        return;
    }
    const char *left_out = first_unpaired(headings, parts, true);
    if (left_out)
        reading_note(reading,
                     "the columns of real and imaginary parts are read as complex numbers, and "
                     "'%.40s' is left "
                     "out (`complex: false` reads every column as real numbers)",
                     left_out);
    for (guint i = 0; i < parts->len; i++)
        g_array_index(parts, guint, i) = column_at(survey, g_array_index(parts, guint, i));
    g_array_unref(survey->layout->columns);
    survey->layout->columns = g_steal_pointer(&parts);
    survey->layout->are_pairs = true;
}

static void doubt_first_column(const Survey *survey) {
    const ReadOptions *options = survey->reading->options;
    if (options->columns || options->is_list || options->has_index != ANSWER_AUTO ||
        survey->layout->are_pairs || survey->layout->columns->len < 2 || column_at(survey, 0) != 0)
        return;
    guint row = survey->header->first_row;
    bool counts =
        table_row_count(survey->table) > row + 2 && text_column_counts(survey->table, row, 0);
    const char *heading = heading_of(survey, 0);
    if (!counts && !(heading && heading_places_samples(heading)))
        return;
    g_autofree char *name = heading ? g_strdup_printf("'%.40s'", heading) : g_strdup("1");
    reading_note(survey->reading,
                 "column %s is read as data, but may only say where each row is (`index: true` "
                 "leaves it out)",
                 name);
}

bool text_layout_find(Reading *reading, const Table *table, const char *text, TextLayout *layout,
                      GError **error) {
    g_auto(TextHeader) header = {0};
    if (!text_header_find(reading, table, text, &header, error))
        return false;
    *layout = (TextLayout){header.first_row, header.width,
                           .columns = g_array_new(false, false, sizeof(guint))};
    Survey survey = {reading, table, &header, layout};
    if (!reading->options->columns)
        take_all_but_labels(&survey);
    else if (!take_named(&survey, error))
        return false;
    if (!layout->columns->len)
        return error_set(error, STATUS_BAD_INPUT, "it holds no values beside its index");
    if (header.names && reading->options->is_complex != ANSWER_NO)
        pair_by_headings(&survey);
    doubt_first_column(&survey);
    return true;
}

void text_layout_clear(TextLayout *layout) {
    g_clear_pointer(&layout->columns, g_array_unref);
}
