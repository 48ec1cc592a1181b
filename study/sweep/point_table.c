#include "study/sweep/point_table.h"

#include "sim/config/yaml.h"

#include <string.h>

static bool is_among(const char *name, const char *const *names) {
    while (*names && !names_match(*names, name))
        names++;
    return *names != NULL;
}

static bool is_size(const char *heading) {
    return is_among(heading, (const char *[]){"m", "n", "k", NULL});
}

static bool is_top_key(const char *heading) {
    return is_among(heading, (const char *[]){"machine", "kernel", "seed", "deadline", "frames",
                                              "handover", "fuse", "strip", "period", NULL});
}

// A title may have a dot too, so only a known section makes a row the header.
static bool marks_header(const char *cell) {
    static const char *const sections[] = {"machine", "problem", "mapping", "inputs",
                                           "outputs", "stages",  NULL};
    const char *dot = strchr(cell, '.');
    g_autofree char *section = dot && dot[1] ? g_strndup(cell, (size_t)(dot - cell)) : NULL;
    return section ? is_among(section, sections) : is_size(cell) || is_top_key(cell);
}

static bool find_header_of_records(Points *points, GError **error) {
    const char *const *headings = points->record_headings;
    for (const char *const *heading = headings; *heading; heading++) {
        int row = table_find_header(points->table, *heading);
        points->header_row = (guint)row;
        if (row >= 0)
            return true;
    }
    g_autofree char *names = g_strjoinv(" or ", (char **)headings);
    return error_set(error, STATUS_BAD_INPUT, "%s:1:1: no column is headed %s", points->table->path,
                     names);
}

// In a sweep's output, the results start with these two.
static bool is_among_results(const Points *points, guint column) {
    int status = table_column(points->table, points->header_row, "status");
    return points->record_headings && status >= 0 && (int)column >= status &&
           table_column(points->table, points->header_row, "verified") == status + 1;
}

static bool find_header(Points *points, GError **error) {
    const Table *table = points->table;
    if (points->record_headings)
        return find_header_of_records(points, error);
    for (guint row = 0; row < table_row_count(table); row++) {
        points->header_row = row;
        for (guint column = 0; column < table_row(table, row)->cell_count; column++)
            if (marks_header(table_cell(table, row, column)))
                return true;
    }
    if (!table_row_count(table))
        return error_set(error, STATUS_BAD_INPUT, "%s:1:1: the table is empty", table->path);
    return table_fail(table, 0, 0, error,
                      "no column is a key (head one with a key such as problem.n or mapping.r, or "
                      "with M, N or K)");
}

static void add_column(Points *points, guint index, Mark mark) {
    const char *heading = table_cell(points->table, points->header_row, index);
    mark.line = table_row(points->table, points->header_row)->line;
    mark.column = (int)index + 1;
    PointColumn column = {
        .name = is_size(heading) ? g_strconcat("problem.", heading, NULL)
                : *heading       ? g_strdup(heading)
                                 : g_strdup_printf("column_%u", index + 1),
        .mark = mark,
        .is_label = is_among_results(points, index) ||
                    (!is_size(heading) && !is_top_key(heading) && !strchr(heading, '.')),
        .axis = (int)points->axis_sizes->len,
        .table_column = (int)index,
    };
    g_array_append_val(points->columns, column);
}

static bool expect_row(const Points *points, guint first_column, int64_t index, GError **error) {
    guint row = points->header_row + 1 + (guint)index, width = points->columns->len - first_column;
    if (table_row(points->table, row)->cell_count > width)
        return table_fail(points->table, row, width, error,
                          "this cell has no heading (quote a label that holds a '%c')",
                          points->table->separator);
    for (guint i = first_column; i < points->columns->len; i++) {
        g_autoptr(Node) value = point_table_value(points, points_column(points, i), index, error);
        if (!value)
            return false;
    }
    return true;
}

bool point_table_read(Points *points, const Node *file, GError **error) {
    enum { MAX_COLUMNS = 1000 };
    if (!node_expect(file, NODE_SCALAR, "sweep.points", error))
        return false;
    g_autofree char *path = node_path(file), *directory = g_path_get_dirname(path);
    if (!(points->table = table_read(path, error)))
        return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? false : mark_prefix(file->mark, error);
    if (!find_header(points, error))
        return false;
    const Table *table = points->table;
    guint first = points->columns->len, width = table_row(table, points->header_row)->cell_count;
    if (width > MAX_COLUMNS)
        return table_fail(table, points->header_row, MAX_COLUMNS, error, "more than %d columns",
                          MAX_COLUMNS);
    for (guint i = 0; i < width; i++)
        add_column(points, i, (Mark){g_intern_string(path), g_intern_string(directory), 0, 0});
    int64_t count = point_table_count(points);
    if (!count)
        return table_fail(table, points->header_row, 0, error, "the table has no rows");
    for (int64_t index = 0; index < count && count <= POINTS_MAX; index++)
        if (!expect_row(points, first, index, error))
            return false;
    return true;
}

int64_t point_table_count(const Points *points) {
    return table_row_count(points->table) - points->header_row - 1;
}

Node *point_table_value(const Points *points, const PointColumn *column, int64_t index,
                        GError **error) {
    guint row = points->header_row + 1 + (guint)index, at = (guint)column->table_column;
    const char *cell = table_cell(points->table, row, at);
    Mark mark = column->mark;
    mark.line = table_row(points->table, row)->line;
    if (column->is_label)
        return node_new_scalar(cell, mark);
    if (!*cell && points->record_headings)
        return node_new(NODE_NULL, mark);
    if (!*cell) {
        mark_fail(mark, error, "this row has no value for %s", column->name);
        return NULL;
    }
    if (*cell == '[' || *cell == '{') {
        g_autofree char *place = mark_text(mark);
        Mark origin = {g_intern_string(place), mark.directory, 0, 0};
        return yaml_read_text(cell, strlen(cell), origin, error);
    }
    g_autofree char *text = table_cell_with_point(points->table, row, at, error);
    return text ? node_new_scalar(text, mark) : NULL;
}
