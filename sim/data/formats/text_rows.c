#include "sim/data/formats/text_rows.h"

#include "sim/data/formats/text_value.h"

#include <string.h>

#define SPACES " \t"

bool text_row_is_comment(const Table *table, guint row) {
    const char *cell = table_cell(table, row, 0);
    return (*cell == '#' && !text_value_is_missing(cell)) || *cell == '%';
}

bool text_cell_looks_like_data(const char *cell) {
    TextValue value;
    // The letters i and j are more often names than numbers.
    bool is_letter = g_ascii_isalpha(*cell) && !g_ascii_isalpha(cell[1]);
    bool is_underline = cell[strspn(cell, "-")] == '\0';
    return g_ascii_isdigit(cell[strspn(cell, "[(+-.")]) ||
           (!is_underline && text_value_is_missing(cell)) ||
           (!is_letter && text_value_scan(cell, false, &value));
}

bool text_row_is_heading(const Table *table, guint row) {
    for (guint column = 0; column < table_row(table, row)->cell_count; column++)
        if (text_cell_looks_like_data(table_cell(table, row, column)))
            return false;
    return true;
}

// Only a row that both opens and closes them: NumPy wraps a long one over several lines, which
// must not pass for a matrix.
static void strip_brackets(Table *table, const TableRow *row) {
    char **first = (char **)&table->cells->pdata[row->first_cell];
    char *last = table->cells->pdata[row->first_cell + row->cell_count - 1];
    char *end = last + strlen(last);
    if (**first != '[' || end[-1] != ']')
        return;
    while (end > last && strchr("]" SPACES, end[-1]))
        *--end = '\0';
    *first += strspn(*first, "[" SPACES);
}

// NumPy pads a complex number before its imaginary part: "1. +2.j  3.5-4.j".
static bool is_all_complex(const char *text) {
    for (TextValue value; *text; text += strspn(text, SPACES))
        if (!(text = text_value_scan(text, true, &value)) || !value.has_real ||
            !value.has_imaginary)
            return false;
    return true;
}

// What is no value is cut at the next space, and left for the reader to refuse.
static void add_words(GPtrArray *cells, char *text) {
    bool joins_words = is_all_complex(text);
    while (*text) {
        TextValue value;
        const char *after = text_value_scan(text, joins_words, &value);
        char *end = text + (after ? (size_t)(after - text) : strcspn(text, SPACES));
        g_ptr_array_add(cells, text);
        text = end + strspn(end, SPACES);
        *end = '\0';
    }
}

// "ch1 0.5 0.25"
static bool is_name_and_values(const char *text) {
    if (text_cell_looks_like_data(text))
        return false;
    text += strcspn(text, SPACES);
    for (TextValue value; text && *(text += strspn(text, SPACES));)
        text = text_value_scan(text, true, &value);
    return text != NULL;
}

static bool has_words(const Table *table, guint row) {
    return table_row(table, row)->cell_count == 1 && strpbrk(table_cell(table, row, 0), SPACES) &&
           !text_row_is_comment(table, row);
}

void text_rows_split(Table *table) {
    guint rows = table_row_count(table);
    // "Run 3" is a title, unless the table ends with such rows too.
    bool has_names =
        rows && has_words(table, rows - 1) && is_name_and_values(table_cell(table, rows - 1, 0));
    GPtrArray *cells = g_ptr_array_sized_new(table->cells->len);
    for (guint i = 0; i < rows; i++) {
        TableRow *row = &g_array_index(table->rows, TableRow, i);
        strip_brackets(table, row);
        guint first = cells->len;
        char *text = table->cells->pdata[row->first_cell];
        if (has_words(table, i) &&
            (text_cell_looks_like_data(text) || (has_names && is_name_and_values(text))))
            add_words(cells, text);
        else
            for (guint j = 0; j < row->cell_count; j++)
                g_ptr_array_add(cells, table->cells->pdata[row->first_cell + j]);
        row->first_cell = first;
        row->cell_count = cells->len - first;
    }
    g_ptr_array_unref(table->cells);
    table->cells = cells;
}

static GPtrArray *cut_at(const char *line, const char *pattern, guint count) {
    g_auto(GStrv) pieces = g_regex_split_simple(pattern, line, G_REGEX_RAW, 0);
    guint found = g_strv_length(pieces);
    while (found > count && !*g_strstrip(pieces[found - 1]))
        found--;
    if (found != count)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(names, g_strdup(g_strstrip(g_strdelimit(pieces[i], "\"", ' '))));
    return names;
}

static char *line_of(const Table *table, const char *text, guint row) {
    const TableRow *place = table_row(table, row);
    return g_strchomp(g_strndup(text + place->start, place->end - place->start));
}

GPtrArray *text_row_names(const Table *table, const char *text, guint row, guint count) {
    guint cells = table_row(table, row)->cell_count;
    bool is_comment = text_row_is_comment(table, row);
    if (cells > count)
        return NULL;
    if (cells == count && count > 1 && !is_comment) {
        GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < count; i++)
            g_ptr_array_add(names, g_strdup(table_cell(table, row, i)));
        return names;
    }
    g_autofree char *line = line_of(table, text, row);
    const char *uncommented = line + strspn(line, "#% ");
    GPtrArray *names = cut_at(uncommented, "[,;|\t]", count);

    // Above rows that have marks between their values, a few words are a title.
    g_autofree char *last_line = line_of(table, text, table_row_count(table) - 1);
    if (names || (!is_comment && strpbrk(last_line, ",;|")))
        return names;
    names = cut_at(uncommented, "\\s{2,}", count);
    // A unit in brackets belongs to the word before it.
    return names ? names : cut_at(uncommented, "\\s+(?![\\s(\\[])", count);
}
