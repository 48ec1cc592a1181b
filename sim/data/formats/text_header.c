#include "sim/data/formats/text_header.h"

#include "sim/data/formats/headings.h"
#include "sim/data/formats/text_rows.h"
#include "sim/data/formats/text_value.h"

#include <string.h>

static bool cell_is(const Table *table, guint row, guint column, guint number) {
    char text[16];
    g_snprintf(text, sizeof text, "%u", number);
    return g_str_equal(table_cell(table, row, column), text);
}

static bool cell_equals(const Table *table, guint row, guint column, guint number) {
    TextValue value;
    return text_value_parse(table_cell(table, row, column), &value) && value.real == number &&
           !value.has_imaginary;
}

bool text_column_counts(const Table *table, guint first_row, guint column) {
    guint next = cell_equals(table, first_row, column, 1);
    for (guint row = first_row; row < table_row_count(table); row++)
        if (!text_row_is_comment(table, row) && !cell_equals(table, row, column, next++))
            return false;
    return true;
}

// As pandas names columns that have no names: 0, 1, 2 and so on.
static bool numbers_columns(const Table *table, guint row, guint first_column) {
    guint cells = table_row(table, row)->cell_count;
    for (guint column = first_column; column < cells; column++)
        if (!cell_is(table, row, column, column - first_column))
            return false;
    return cells > first_column;
}

static bool is_all_values(const Table *table, guint row) {
    TextValue value;
    for (guint column = 0; column < table_row(table, row)->cell_count; column++)
        if (!text_value_parse(table_cell(table, row, column), &value))
            return false;
    return true;
}

static bool has_only_decimals_below(const Table *table, guint row) {
    for (guint i = table_row(table, row + 1)->first_cell; i < table->cells->len; i++)
        if (!strpbrk(table->cells->pdata[i], ".,e"))
            return false;
    return true;
}

// ",0,1" or "Unnamed: 0,0,1", above an index.
static bool is_default_of_pandas(const Table *table, guint row) {
    guint labels = 0;
    while (labels < table_row(table, row)->cell_count &&
           heading_is_placeholder(table_cell(table, row, labels)))
        labels++;
    return labels && numbers_columns(table, row, labels) && *table_cell(table, row + 1, 0);
}

// The first row that has numbers may be the header all the same.
static bool judge_first_row(Reading *reading, const Table *table, guint row, bool *is_header,
                            GError **error) {
    *is_header = is_default_of_pandas(table, row);
    guint cells = table_row(table, row)->cell_count;
    if (row > 0 || !numbers_columns(table, row, 0))
        return true;
    bool stands_out = has_only_decimals_below(table, row);
    if (stands_out && cells > 1)
        return table_fail(table, row, 0, error,
                          "this row may be data or the columns' numbers, as pandas writes them "
                          "(`header: false` reads it as data, and `header: true` leaves it out)");
    if (stands_out || (cells > 1 && !cell_is(table, row + 1, 0, cells)))
        reading_note(reading,
                     "line %d is read as data, but may be the columns' numbers, as pandas writes "
                     "them (`header: true` leaves it out)",
                     table_row(table, row)->line);
    return true;
}

static guint skip_headings(const Table *table, Answer has_header) {
    guint row = 0;
    for (; row < table_row_count(table); row++) {
        bool may_be_data = has_header == ANSWER_NO && is_all_values(table, row);
        if (!text_row_is_comment(table, row) && (may_be_data || !text_row_is_heading(table, row)))
            break;
    }
    return row;
}

bool text_has_data(const Table *table) {
    return skip_headings(table, ANSWER_AUTO) < table_row_count(table);
}

// "1",5,6 has no other quotes.
static bool starts_with_quoted_name(const Table *table, const char *text, guint row) {
    const TableRow *place = table_row(table, row);
    int quotes = 0;
    for (guint at = place->start; at < place->end; at++)
        quotes += text[at] == '"';
    return text[place->start] == '"' && quotes == 2 && !strchr(table_cell(table, row, 0), ',');
}

static bool are_single_words(const GPtrArray *names) {
    for (guint i = 0; i < names->len; i++)
        if (strchr(names->pdata[i], ' '))
            return false;
    return true;
}

// The nearest row above that is no comment, or -1.
static int heading_above(const Table *table, guint row) {
    int above = (int)row - 1;
    while (above >= 0 && text_row_is_comment(table, (guint)above))
        above--;
    return above;
}

// R puts nothing above its row names, and nor does pandas when it prints, so the header is one name
// short. A title may be too, so the first column must show what it is.
static GPtrArray *names_beside_row_names(Reading *reading, const Table *table, const char *text,
                                         const TextHeader *header) {
    guint row = header->first_row;
    int above = heading_above(table, row);
    if (above < 0 || header->width < 2)
        return NULL;
    g_autoptr(GPtrArray) names = text_row_names(table, text, (guint)above, header->width - 1);
    if (!names)
        return NULL;
    bool is_quoted = text[table_row(table, (guint)above)->start] == '"' &&
                     starts_with_quoted_name(table, text, row);
    bool counts = are_single_words(names) && text_column_counts(table, row, 0);
    bool is_decided = reading->options->has_index != ANSWER_AUTO;
    if (!is_quoted && counts && !is_decided)
        reading_note(reading, names->len > 1
                                  ? "the first column counts the rows and has no heading, so it is "
                                    "left out (`index: false` reads it as data)"
                                  : "the first column is read as data, but may be row numbers "
                                    "(`index: true` leaves it out)");
    if (!is_quoted && !(counts && names->len > 1) && reading->options->has_index != ANSWER_YES)
        return NULL;
    g_ptr_array_insert(names, 0, g_strdup(""));
    return g_steal_pointer(&names);
}

// With no header at all, R still quotes its row names and nothing else.
static bool has_quoted_row_names(const Table *table, const char *text, const TextHeader *header) {
    guint row = header->first_row;
    return header->width > 1 && starts_with_quoted_name(table, text, row) &&
           text_column_counts(table, row, 0);
}

// The nearest line that has a name for each column, unless one above it names parts of complex
// numbers or leaves room for an index: instruments put a line of units in between.
static GPtrArray *find_names(const Table *table, const char *text, const TextHeader *header) {
    enum { MOST_LINES = 4 };
    g_autoptr(GPtrArray) nearest = NULL;
    for (guint above = 1; above <= MIN(header->first_row, MOST_LINES); above++) {
        g_autoptr(GPtrArray) names =
            text_row_names(table, text, header->first_row - above, header->width);
        g_autoptr(GArray) parts = names ? headings_find_parts(names) : NULL;
        if (names && (parts->len || !*(char *)names->pdata[0]))
            return g_steal_pointer(&names);
        if (names && !nearest)
            nearest = g_steal_pointer(&names);
    }
    return g_steal_pointer(&nearest);
}

// A header with more names than the rows have values. Returns those that head a column.
static GPtrArray *names_of_first_columns(Reading *reading, const Table *table, const char *text,
                                         const TextHeader *header) {
    int above = heading_above(table, header->first_row);
    guint count = above < 0 ? 0 : table_row(table, (guint)above)->cell_count;
    g_autoptr(GPtrArray) names =
        count > header->width ? text_row_names(table, text, (guint)above, count) : NULL;
    if (!names || !are_single_words(names))
        return NULL;
    reading_note(reading, "line %d has %u headings, but column '%.40s' has no values",
                 table_row(table, (guint)above)->line, count, (char *)names->pdata[header->width]);
    g_ptr_array_set_size(names, (int)header->width);
    return g_steal_pointer(&names);
}

// Nothing else tells a mistyped first value from a title.
static void doubt_heading(Reading *reading, const Table *table, const TextHeader *header) {
    if (header->first_row == 0 || text_row_is_comment(table, header->first_row - 1))
        return;
    guint row = header->first_row - 1;
    int line = table_row(table, row)->line;
    if (is_all_values(table, row))
        reading_note(reading,
                     "line %d is read as headings, but may be imaginary numbers (`header: false` "
                     "reads it as data)",
                     line);
    else if (row == 0 && header->width == 1 &&
             g_regex_match_simple("\\d[.,\uff0e]\\d+$", table_cell(table, row, 0), 0, 0))
        reading_note(reading,
                     "line %d is read as a heading, but may be a mistyped value (`header: true` "
                     "says that it is not)",
                     line);
}

static bool has_names_above(const Table *table, guint row) {
    return row > 0 && !text_row_is_comment(table, row - 1) &&
           table_row(table, row - 1)->cell_count + 1 >= table_row(table, row)->cell_count &&
           !numbers_columns(table, row, 0) && is_all_values(table, row);
}

bool text_header_find(Reading *reading, const Table *table, const char *text, TextHeader *header,
                      GError **error) {
    Answer has_header = reading->options->has_header;
    guint rows = table_row_count(table), row = skip_headings(table, has_header);
    bool is_header = has_header == ANSWER_YES && row < rows && !has_names_above(table, row);
    if (has_header == ANSWER_AUTO && row + 1 < rows &&
        !judge_first_row(reading, table, row, &is_header, error))
        return false;
    for (row += is_header; row < rows && text_row_is_comment(table, row);)
        row++;
    if (row >= rows)
        return error_set(error, STATUS_BAD_INPUT, "it holds no values");
    *header = (TextHeader){row, .width = table_row(table, row)->cell_count};
    header->has_quoted_row_names = has_quoted_row_names(table, text, header);
    if (has_header == ANSWER_NO)
        return true;

    header->names = names_beside_row_names(reading, table, text, header);
    if (!header->names)
        header->names = find_names(table, text, header);
    if (!header->names)
        header->names = names_of_first_columns(reading, table, text, header);
    if (has_header == ANSWER_AUTO && !is_header)
        doubt_heading(reading, table, header);
    return true;
}

void text_header_clear(TextHeader *header) {
    g_clear_pointer(&header->names, g_ptr_array_unref);
}
