#include "sim/data/table_tensor.h"

#include "sim/data/table.h"

#include <string.h>

// Reads 1.5, 2j, 1-2i or (1+2j), and returns the rest of the text, or NULL if there is none such.
static const char *read_value(const char *text, double value[2], bool *is_complex) {
    bool is_bracketed = *text == '(';
    char *end;
    value[0] = g_ascii_strtod(text += is_bracketed, &end);
    value[1] = 0;
    if (end == text || memchr(text, 'x', (size_t)(end - text)))
        return NULL;
    if (*end == '+' || *end == '-') {
        value[1] = g_ascii_strtod(text = end, &end);
        if (end == text || (*end != 'j' && *end != 'i'))
            return NULL;
    } else if (*end == 'j' || *end == 'i') {
        value[1] = value[0];
        value[0] = 0;
    }
    bool is_imaginary = *end == 'j' || *end == 'i';
    *is_complex |= is_imaginary;
    end += is_imaginary;
    // Only a complex number has brackets: to an accountant, (3) is -3.
    if (is_bracketed && (!is_imaginary || *end++ != ')'))
        return NULL;
    return !*end || g_ascii_isspace(*end) ? end + strspn(end, " \t") : NULL;
}

static bool is_spreadsheet_error(const char *cell) {
    return (*cell == '#' || *cell == 'N') &&
           g_regex_match_simple("^(N/?A|#(N/A|NV|[A-Z/0]+[!?]))$", cell, 0, 0);
}

static bool is_comment(const char *cell) {
    return *cell == '#' && !is_spreadsheet_error(cell);
}

// A title or a header has no cell that even starts like a number, so a mistyped row is no title.
static bool is_heading(const Table *table, guint row) {
    for (guint column = 0; column < table_row(table, row)->cell_count; column++) {
        const char *cell = table_cell(table, row, column);
        double value[2];
        bool is_complex = false;
        if (g_ascii_isdigit(cell[strspn(cell, "(+-.")]) || is_spreadsheet_error(cell) ||
            read_value(cell, value, &is_complex))
            return false;
    }
    return true;
}

static bool heads_parts(const Table *table, guint row) {
    static const char *const names[][2] = {
        {"re", "im"}, {"real", "imag"}, {"real", "imaginary"}, {"i", "q"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (table_column(table, row, names[i][0]) == 0 &&
            table_column(table, row, names[i][1]) == 1)
            return true;
    return false;
}

// As R and pandas write it above a column of row names.
static bool heads_row_names(const Table *table, guint row) {
    guint cells = table_row(table, row)->cell_count;
    return !*table_cell(table, row, 0) && *table_cell(table, row, 1) &&
           row + 1 < table_row_count(table) && table_row(table, row + 1)->cell_count == cells &&
           *table_cell(table, row + 1, 0);
}

// The first row counts from 0 in whole numbers, as pandas names columns, above nothing but
// decimals.
static bool numbers_columns(const Table *table) {
    guint columns = table_row_count(table) > 1 ? table_row(table, 0)->cell_count : 0;
    for (guint i = 0; columns > 1 && i < table->cells->len; i++) {
        char number[16];
        const char *cell = table->cells->pdata[i];
        g_snprintf(number, sizeof number, "%u", i);
        if (i < columns ? strcmp(cell, number) != 0 : !strpbrk(cell, ".,e"))
            return false;
    }
    return columns > 1;
}

static bool expect_no_labels(const Table *table, GError **error) {
    if (numbers_columns(table))
        return table_fail(
            table, 0, 0, error,
            "this row may be data or the columns' numbers (remove it, or write 0 as 0.0)");
    for (guint row = 0; row < table_row_count(table); row++) {
        if (heads_row_names(table, row))
            return table_fail(
                table, row, 0, error,
                "the cell is empty (fill it or, if it heads row names, remove the column)");
        if (!is_heading(table, row))
            break;
    }
    return true;
}

// Appends real and imaginary parts. A row of one cell may hold many values, with spaces between.
static bool read_row(const Table *table, guint row, GArray *values, bool *is_complex,
                     GError **error) {
    guint cells = table_row(table, row)->cell_count;
    for (guint column = 0; column < cells; column++) {
        g_autofree char *cell = table_cell_with_point(table, row, column, error);
        if (!cell)
            return false;
        const char *rest = cell;
        do {
            double value[2];
            if (!(rest = read_value(rest, value, is_complex)) || (*rest && cells > 1))
                return table_fail(table, row, column, error,
                                  *cell ? "'%.40s' is not a number" : "the cell is empty%s", cell);
            g_array_append_vals(values, value, 1);
        } while (*rest);
    }
    return true;
}

// Takes every `step`th word.
static Tensor *tensor_of(Shape shape, const double *words, int64_t step, NumberType type,
                         GError **error) {
    if (shape.sizes[0] == 1 || shape.sizes[1] == 1)
        shape = (Shape){1, {shape_elements(&shape)}, shape.is_complex};
    Tensor *tensor = tensor_new_of(&shape, type, error);
    for (int64_t i = 0, count = shape_words(&shape); tensor && i < count; i++)
        tensor_set(tensor, i, words[i * step]);
    return tensor;
}

static Tensor *decode(const uint8_t *data, size_t size, NumberType type, GError **error) {
    g_autoptr(Table) table = table_parse(NULL, (const char *)data, size, error);
    if (!table || !expect_no_labels(table, error))
        return NULL;
    g_autoptr(GArray) values = g_array_new(false, false, 2 * sizeof(double));
    bool has_parts = false, is_complex = false;
    int64_t rows = 0, columns = 0;
    for (guint row = 0; row < table_row_count(table); row++) {
        if (is_comment(table_cell(table, row, 0)) || (!rows && is_heading(table, row))) {
            has_parts |= heads_parts(table, row);
            continue;
        }
        if (!read_row(table, row, values, &is_complex, error))
            return NULL;
        int64_t count = values->len - rows * columns;
        if (rows++ && count != columns) {
            table_fail(table, row, 0, error, "the row has %d values, but those above it have %d",
                       (int)count, (int)columns);
            return NULL;
        }
        columns = count;
    }
    const double *words = (const double *)(void *)values->data;
    if (has_parts && columns == 2 && !is_complex)
        return tensor_of((Shape){2, {rows, 1}, true}, words, 2, type, error);
    return tensor_of((Shape){2, {rows, columns}, is_complex}, words, is_complex ? 1 : 2, type,
                     error);
}

Tensor *table_tensor_decode(const uint8_t *data, size_t size, GError **error) {
    return decode(data, size, (NumberType){'f', sizeof(float)}, error);
}

Tensor *table_tensor_decode_exact(const uint8_t *data, size_t size, GError **error) {
    return decode(data, size, (NumberType){'f', sizeof(double)}, error);
}

bool table_tensor_encode(const Tensor *tensor, FILE *stream, GError **error) {
    (void)error;
    const Shape *shape = &tensor->shape;
    int64_t columns = shape->rank > 1 ? shape->sizes[shape->rank - 1] : 1;
    int digits = number_types_match(tensor->type, NUMBER_FLOAT32) ? 9
                 : tensor->type.kind == 'f'                       ? 17
                                                                  : 20;
    for (int64_t i = 0, count = shape_elements(shape); i < count; i++) {
        if (shape->is_complex)
            fprintf(stream, "%.*Lg%+.*Lgj", digits, tensor_number(tensor, 2 * i), digits,
                    tensor_number(tensor, 2 * i + 1));
        else
            fprintf(stream, "%.*Lg", digits, tensor_number(tensor, i));
        fputc((i + 1) % columns ? ',' : '\n', stream);
    }
    return true;
}
