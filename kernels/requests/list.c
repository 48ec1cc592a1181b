#include "kernels/requests/list.h"

#include "sim/data/table.h"
#include "sim/words.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_REQUEST_BYTES = 4096 };

typedef enum { ADDRESS, OP, BYTES, FIELDS } Field;
static const char *const names[FIELDS] = {"address", "op", "bytes"};

typedef struct {
    ts_ddr ddr;
    const Table *table;
    int columns[FIELDS]; // -1 for one that is left out
    guint row;
    GError **error;
} Reader;

#define FAIL(reader, field, ...)                                                                   \
    table_fail((reader)->table, (reader)->row, (guint)MAX((reader)->columns[field], 0),            \
               (reader)->error, __VA_ARGS__)

static const char *cell(const Reader *reader, Field field) {
    int column = reader->columns[field];
    return column < 0 ? "" : table_cell(reader->table, reader->row, (guint)column);
}

// In decimal, or in hexadecimal after 0x.
static bool read_number(const Reader *reader, Field field, double *number) {
    const char *text = cell(reader, field);
    if (!*text)
        return FAIL(reader, field, "%s is missing", names[field]);
    if (g_ascii_strncasecmp(text, "0x", 2) != 0)
        return table_number(reader->table, reader->row, (guint)reader->columns[field], number,
                            reader->error);
    guint64 integer = 0;
    if (!g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &integer, NULL))
        return FAIL(reader, field, "'%s' is not a hexadecimal number of up to 64 bits", text);
    *number = (double)integer;
    return true;
}

static bool read_integer(const Reader *reader, Field field, int64_t least, int64_t most,
                         int64_t *integer) {
    double number = 0;
    if (!read_number(reader, field, &number))
        return false;
    if (number < (double)least || number > (double)most || number != floor(number))
        return FAIL(reader, field,
                    "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %s%s",
                    names[field], least, most, cell(reader, field),
                    field == ADDRESS && number > (double)most ? " (raise machine.ddr.bytes)" : "");
    *integer = (int64_t)number;
    return true;
}

static bool read_request(const Reader *reader, ts_request *request) {
    int64_t bytes = reader->ddr.burst_bytes;
    if (!read_integer(reader, ADDRESS, 0, reader->ddr.bytes - 1, &request->address))
        return false;
    if (!*cell(reader, BYTES))
        request->address -= request->address % bytes;
    else if (!read_integer(reader, BYTES, 1, MAX_REQUEST_BYTES, &bytes))
        return false;
    request->bytes = (int32_t)bytes;
    const char *op = cell(reader, OP);
    request->writes = names_match(op, "write") || names_match(op, "w");
    return request->writes || names_match(op, "read") || names_match(op, "r") ||
           FAIL(reader, OP, "unknown op '%s' (known: read, write)", op);
}

static bool read_header(Reader *reader) {
    static const char all[] = "address, op and optionally bytes";
    const Table *table = reader->table;
    int header = table_find_header(table, "op");
    if (header < 0)
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "%s:1:1: no header names the column op (a program has %s)", table->path,
                         all);
    reader->row = (guint)header;
    for (Field field = 0; field < FIELDS; field++)
        reader->columns[field] = table_column(table, reader->row, names[field]);
    if (reader->columns[ADDRESS] < 0)
        return FAIL(reader, ADDRESS, "the header has no column address (a program has %s)", all);
    return reader->row + 1 < table_row_count(table) ||
           FAIL(reader, OP, "the program has no row after its header");
}

static bool read_rows(ts_plan *plan, Reader *reader, RequestList *list) {
    const Table *table = reader->table;
    guint width = table_row(table, reader->row)->cell_count;
    list->requests = ts_host_memory(plan, table_row_count(table), sizeof(ts_request));
    while (++reader->row < table_row_count(table)) {
        if (table_row(table, reader->row)->cell_count > width)
            return table_fail(table, reader->row, width, reader->error,
                              "the row has more cells than the header");
        if (!read_request(reader, &list->requests[list->count++]))
            return false;
    }
    return true;
}

RequestList request_list_read(ts_plan *plan, const char *path) {
    GError *error = NULL;
    RequestList list = {0};
    Reader reader = {ts_ddr_of(plan), .error = &error};
    Table *table = table_read(path, &error);
    bool is_read =
        (reader.table = table) && read_header(&reader) && read_rows(plan, &reader, &list);
    g_clear_pointer(&table, table_free);
    if (!is_read)
        ts_refuse_with(plan, error);
    return list;
}
