#include "kernels/transfers/program.h"

#include "sim/config/node.h"
#include "sim/data/table.h"

#include <inttypes.h>
#include <math.h>

#define MAX_DELAY_CYCLES INT64_C(1000000000000)
#define MAX_BYTES (INT64_C(1) << 30)

typedef enum { X, Y, NOC, DELAY, OP, PEER_X, PEER_Y, BYTES, PEER_X2, PEER_Y2, FIELDS } Field;
static const char *const names[FIELDS] = {"x",      "y",      "noc",   "delay_cycles", "op",
                                          "peer_x", "peer_y", "bytes", "peer_x2",      "peer_y2"};

typedef struct {
    ts_plan *plan;
    ts_grid grid;
    const Table *table;
    int columns[FIELDS]; // -1 for one that is left out
    guint row;
    uint8_t *networks_used; // by node, a bit for each
    GError **error;
} Reader;

#define FAIL(reader, field, ...)                                                                   \
    table_fail((reader)->table, (reader)->row, (guint)MAX((reader)->columns[field], 0),            \
               (reader)->error, __VA_ARGS__)

static const char *cell(const Reader *reader, Field field) {
    int column = reader->columns[field];
    return column < 0 ? "" : table_cell(reader->table, reader->row, (guint)column);
}

static bool is_optional(Field field) {
    return field == NOC || field == DELAY;
}

static bool read_integer(const Reader *reader, Field field, int64_t most, int64_t *integer) {
    double number = 0;
    if (!*cell(reader, field) && !is_optional(field))
        return FAIL(reader, field, "%s is missing", names[field]);
    if (*cell(reader, field) &&
        !table_number(reader->table, reader->row, (guint)reader->columns[field], &number,
                      reader->error))
        return false;
    bool is_place = field != NOC && field != DELAY && field != BYTES;
    if (number < 0 || number > (double)most || number != floor(number))
        return FAIL(reader, field, "%s%s must be a whole number from 0 to %" PRId64 ", not %s",
                    is_place ? "the node is off the grid: " : "", names[field], most,
                    cell(reader, field));
    *integer = (int64_t)number;
    return true;
}

// The field after `x_field` is its y.
static bool read_node(const Reader *reader, Field x_field, int *node) {
    int64_t x = 0, y = 0;
    if (!read_integer(reader, x_field, reader->grid.columns - 1, &x) ||
        !read_integer(reader, x_field + 1, reader->grid.rows - 1, &y))
        return false;
    *node = (int)(y * reader->grid.columns + x);
    return true;
}

static bool read_issuer(const Reader *reader, Row *row) {
    const ts_machine *machine = ts_machine_of(reader->plan);
    int64_t network = 0;
    if (!read_node(reader, X, &row->node) ||
        !read_integer(reader, NOC, reader->grid.networks - 1, &network))
        return false;
    row->network = (int)network;
    if (row->node >= machine->clusters)
        return FAIL(reader, X, "node (%s, %s) has no cluster that the mapping may use",
                    cell(reader, X), cell(reader, Y));
    reader->networks_used[row->node] |= (uint8_t)(1 << network);
    return __builtin_popcount(reader->networks_used[row->node]) <= machine->pes_per_cluster ||
           FAIL(reader, NOC,
                "node (%s, %s) issues on more networks than it has PEs (raise "
                "machine.pes_per_cluster)",
                cell(reader, X), cell(reader, Y));
}

// Its first corner has been read.
static bool read_rectangle(const Reader *reader, ts_transfer *transfer) {
    if (reader->columns[PEER_X2] < 0 || reader->columns[PEER_Y2] < 0)
        return FAIL(reader, OP, "a multicast needs the columns peer_x2 and peer_y2");
    if (!read_node(reader, PEER_X2, &transfer->last_node))
        return false;
    int columns = reader->grid.columns;
    int left = transfer->node % columns, right = transfer->last_node % columns;
    int top = transfer->node / columns, bottom = transfer->last_node / columns;
    if (right < left)
        return FAIL(reader, PEER_X2, "peer_x2 must be at least peer_x, on every network");
    if (bottom < top)
        return FAIL(reader, PEER_Y2, "peer_y2 must be at least peer_y, on every network");
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            if (ts_node_takes_multicasts(reader->plan, y * columns + x))
                return true;
    return FAIL(reader, PEER_X,
                "no node from (%d, %d) to (%d, %d) takes a multicast: one needs a scratchpad, and "
                "no DDR",
                left, top, right, bottom);
}

static bool read_row(const Reader *reader, Row *row) {
    if (!read_issuer(reader, row) ||
        !read_integer(reader, DELAY, MAX_DELAY_CYCLES, &row->delay_cycles))
        return false;
    const char *op = cell(reader, OP);
    if ((row->is_wait = names_match(op, "wait")))
        return true;
    ts_transfer *transfer = &row->transfer;
    *transfer = (ts_transfer){.network = row->network};
    transfer->is_linked = names_match(op, "linked_multicast");
    transfer->is_multicast = transfer->is_linked || names_match(op, "multicast");
    transfer->writes = transfer->is_multicast || names_match(op, "write");
    if (!transfer->writes && !names_match(op, "read"))
        return FAIL(reader, OP,
                    "unknown op '%s' (known: read, write, multicast, linked_multicast, wait)", op);
    if (!read_node(reader, PEER_X, &transfer->node) ||
        !read_integer(reader, BYTES, MAX_BYTES, &transfer->bytes))
        return false;
    if (transfer->is_multicast)
        return read_rectangle(reader, transfer);
    return ts_node_has_memory(reader->plan, transfer->node) ||
           FAIL(reader, PEER_X, "node (%s, %s) has neither a scratchpad nor DDR",
                cell(reader, PEER_X), cell(reader, PEER_Y));
}

// An unknown column is refused only if it may be a misspelling of one that is left out.
static bool read_header(Reader *reader) {
    static const char all[] = "x, y, noc, delay_cycles, op, peer_x, peer_y, bytes";
    const Table *table = reader->table;
    int header = table_find_header(table, "op");
    if (header < 0)
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "%s:1:1: no header names the column op (a program has %s)", table->path,
                         all);
    reader->row = (guint)header;
    guint found = 0;
    for (Field field = 0; field < FIELDS; field++)
        found += (reader->columns[field] = table_column(table, reader->row, names[field])) >= 0;
    // The rectangle's columns are asked for by the first row that needs them.
    for (Field field = 0; field < PEER_X2; field++)
        if (reader->columns[field] < 0 &&
            (!is_optional(field) || table_row(table, reader->row)->cell_count > found))
            return FAIL(reader, field, "the header has no column %s (a program has %s)",
                        names[field], all);
    return reader->row + 1 < table_row_count(table) ||
           FAIL(reader, OP, "the program has no row after its header");
}

static bool read_rows(Reader *reader, Program *program) {
    const Table *table = reader->table;
    guint width = table_row(table, reader->row)->cell_count;
    program->rows = ts_host_memory(reader->plan, table_row_count(table), sizeof(Row));
    while (++reader->row < table_row_count(table)) {
        if (table_row(table, reader->row)->cell_count > width)
            return table_fail(table, reader->row, width, reader->error,
                              "the row has more cells than the header");
        if (!read_row(reader, &program->rows[program->count++]))
            return false;
    }
    return true;
}

Program program_read(ts_plan *plan, const char *path) {
    GError *error = NULL;
    Program program = {0};
    Reader reader = {plan, ts_grid_of(plan), .error = &error};
    reader.networks_used = ts_host_memory(plan, reader.grid.columns * reader.grid.rows, 1);
    Table *table = table_read(path, &error);
    bool is_read = (reader.table = table) && read_header(&reader) && read_rows(&reader, &program);
    g_clear_pointer(&table, table_free);
    if (!is_read)
        ts_refuse_with(plan, error);
    return program;
}
